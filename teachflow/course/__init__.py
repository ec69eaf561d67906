"""A course is a folder of notebooks. The bundled one and a teacher's own go through the same code.

lessons.py      a course, and what a lesson's name or number refers to
notebooks.py    reading a notebook
answers.py      taking answers and hidden tests out of one
handouts.py     the files that students get
fingerprints.py whether one of them has been edited
editions.py     those files in another language
translating.py  `teachflow course translate`, with `messages.py` to find the English
running.py      running a notebook in a kernel of its own
releasing.py    `teachflow course new` and `release`; `starter-course/` is what `new` copies
lab.py          `teachflow lab`, with `copies.py` for the student's folder
marking.py      `teachflow check`: from `submissions.py`, by `syllabus.py` and `judge.py`,
                to `table.py` and `feedback.py`
website.py      `teachflow export`, with `pages.py`
"""
