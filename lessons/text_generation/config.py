"""Every setting of the project. Change one, then run train.py or generate.py again.

A relative path starts from this folder.
"""

# The text
corpus = "tang_couplets"  # or "austen", or the path of your own file, with a sentence on each line
test_file = None  # a path. Without one, every tenth sentence of your file is kept for testing
encoding = "utf-8"  # of your files: "gb18030", "utf-16", "cp1252"...
split = "words"  # or "characters", for Chinese that has no spaces

# The dictionary. A word that it leaves out becomes <unk>
min_count = 3  # for a small file, try 1
max_word_num = 10000

# The network
rnn_type = "gru"  # or "lstm"
stacked_rnn_num = 1
emb_dim = 128
hidden_size = 128

# Training
num_passes = 3
batch_size = 32
learning_rate = 3e-3
seed = 0
use_gpu = False
log_period = 100  # batches between two lines of progress
save_period_by_batches = 0  # a checkpoint is saved after each pass, and this often too unless 0
model_save_dir = "models"

# Generating
model_path = None  # a checkpoint. Without one, the latest
gen_file = None  # a prefix on each line. Without one, the first words of a few test sentences
beam_size = 5
max_gen_len = 25
gen_result = "gen_result.txt"
