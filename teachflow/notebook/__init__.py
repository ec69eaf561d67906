"""What a lesson imports. Students keep their copies of the lessons, so these paths stay.

magics.py        what `%load_ext teachflow` adds
_reruns.py       its notice about a cell that adds its ops again
restarts.py      its advice to run the cells above
jobs.py          `%%mpiexec`, and `send_to_notebook`
exercises.py     how a check judges an answer
checks/          each lesson's checks
projects/        the framework that the projects build, and its link to the views
excerpts.py      quotations from teachflow's source
comparing.py     several views side by side
byte_pairs.py    byte-pair encoding, as the lesson on tokens builds it
show.py          `View`, for a view of your own
checkpoint/      a trained language model
lesson.mplstyle  the look of the lessons' plots
"""
