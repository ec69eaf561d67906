"""Which word comes next? This network gives each one a probability, after every word it reads."""

import paddle.v2 as paddle

CELLS = {"gru": paddle.networks.simple_gru, "lstm": paddle.networks.simple_lstm}


def rnn_lm(vocab_dim: int, rnn_type: str, stacked_rnn_num: int, emb_dim: int, hidden_size: int):
    """The layer of probabilities, and the cost that training lowers."""
    sentence = paddle.data_type.integer_value_sequence(vocab_dim)
    words = paddle.layer.data(name="input", type=sentence)
    target = paddle.layer.data(name="target", type=sentence)

    state = paddle.layer.embedding(input=words, size=emb_dim)  # (words, emb_dim)
    for _ in range(stacked_rnn_num):
        state = CELLS[rnn_type](input=state, size=hidden_size)  # (words, hidden_size)
    output = paddle.layer.fc(input=state, size=vocab_dim, act=paddle.activation.Softmax())
    return output, paddle.layer.classification_cost(input=output, label=target)
