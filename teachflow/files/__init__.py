"""Reading and writing files, when saves get killed and files come from strangers.

reading.py        reads that check before they trust, and the limits of size
streams.py        the same piece by piece, for files that may be gzipped
writing.py        a file that is replaced completely or not at all
folders.py        the same for a folder of files, under the lock in `locking.py`
pickles.py        pickles that hold arrays, and cannot run code
archives.py       zip, tar and npz archives, read in memory or unpacked into one folder
downloading.py    a download that is whole and checked, or absent
matlab.py         rows of numbers from a `.mat` file
protobuf.py       protobuf messages, from a table of their fields
programs.py       `teachflow.save` and `teachflow.load`
serializing.py    a Program as plain data, for `save`
deserializing.py  and back again, for `load`
safetensors.py    named arrays, for checkpoints
records.py        TensorFlow's TFRecord files
tensorboard.py    scalars, histograms and images for TensorBoard
ranks.py          which process of an `mpiexec` job may write a path
bundled.py        where the package and its lessons are
onnx/             `teachflow.export_onnx`

The first nine know no framework's format: each dialect builds its own on them.
"""
