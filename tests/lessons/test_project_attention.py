"""The project on attention, with the wrong answers that `test_hints.py` tries."""

import numpy as np

from teachflow import ops
from teachflow.notebook.checks import project_attention as check
from teachflow.notebook.projects import attention, step_through
from teachflow.notebook.projects.autodiff import Tensor, backward, mean
from tests.lessons.projects import solutions_of

changed = solutions_of("project_attention")
ADD_AT = "np.add.at(gradient, self.ids, g)"
SOFTMAX = "np.exp(log_softmax(scores))"
RULE = "out * (g - (g * out).sum(axis=-1, keepdims=True))"
HEADS = "SwapAxes split_heads join_heads"
SPLIT = "swap_axes(reshape(x, (batch, positions, heads, width // heads)), 1, 2)"
WEIGHTS = "attention_weights"
MODEL = "Block GPT"
POSITIONS = "np.arange(ids.shape[1])"
DRAW = "np.random.choice(len(probabilities), p=probabilities)"

WRONG = {
    check.lookup: [
        (changed("Lookup", "table[self.ids]", "table[self.ids, 0]"), "one whole row"),
        (changed("Lookup", ADD_AT, "gradient[self.ids] += g"), "counts it once"),
        (changed("Lookup", ADD_AT, ADD_AT.replace(" g)", " 1)")), "upstream gradient"),
        (changed("Lookup", ADD_AT, "for i, r in zip(self.ids, g): gradient[i] += r"), "two axes"),
        (changed("Lookup", "np.zeros_like(table)", "table"), "changes an array"),
        (changed("Lookup", "[gradient]", "[g]"), "shape of its input"),
    ],
    check.softmax: [
        (changed("Softmax", SOFTMAX, "log_softmax(scores)"), "the logarithms"),
        (changed("Softmax", SOFTMAX, "np.exp(scores) / np.exp(scores).sum()"), "add up to 1"),
        (
            changed("Softmax", SOFTMAX, "np.exp(scores) / np.exp(scores).sum(-1)[..., None]"),
            "scores 1000",
        ),
        (changed("Softmax", RULE, "g * out * (1 - out)"), "changes the others too"),
        (changed("Softmax", "(g * out).sum(", "g.sum("), "not of `g`"),
        (changed("Softmax", "[out * (g", "[(g"), "by `out`"),
        (changed("Softmax", RULE, "out * (g - (g * out).sum(axis=-1))"), "keepdims"),
    ],
    check.normalize: [
        (changed("Normalize", "np.sqrt(x.var", "(x.var"), "square root of the variance"),
        (changed("Normalize", " + 1e-5", ""), "Add 1e-5"),
        (changed("Normalize", "(x - x.mean(axis=-1, keepdims=True))", "x"), "Subtract the mean"),
        (changed("Normalize", "x.var(axis=-1", "x.var(axis=0"), "its own mean and variance"),
        (changed("Normalize", " - through_mean - through_variance", ""), "mean and the variance"),
        (changed("Normalize", " - through_variance", ""), "last term"),
        (changed("Normalize", "variance) / self.deviation(x)", "variance)"), "standard deviation"),
        (changed("Normalize", "(g * out).mean", "(g * x).mean"), "Its `y` is `out`"),
    ],
    check.heads: [
        (changed(HEADS, "x.swapaxes(self.a, self.b)", "x.T"), "only those two axes"),
        (changed(HEADS, "g.swapaxes(self.a, self.b)", "g.reshape(x.shape)"), "same two axes"),
        (changed(HEADS, SPLIT, "reshape(x, (batch, heads, positions, -1))"), "mixes the positions"),
        (changed(HEADS, "swap_axes(x, 1, 2)", "x"), "swap first"),
        (changed(HEADS, "swap_axes(x, 1, 2)", "x.data.swapaxes(1, 2)"), "gradient of `x`"),
        (changed(HEADS, "batch, positions, width = x.data", "batch, _, width = x"), ".data.shape"),
    ],
    check.attention_weights: [
        (changed(WEIGHTS, "scores + mask", "scores"), "sees later keys"),
        (changed(WEIGHTS, "scores + mask", "scores + mask.T"), "Hide the later ones"),
        (changed(WEIGHTS, "scores + mask", "scores * np.tri(positions)"), "still gets a weight"),
        (changed(WEIGHTS, "scores + mask", "scores + np.tri(positions)"), "must be 0 where"),
        (changed(WEIGHTS, "scores + mask)", "scores) * np.tri(positions)"), "before the softmax"),
        (changed(WEIGHTS, "np.tri(positions)", "np.tri(positions, k=-1)"), "its own position"),
        (changed(WEIGHTS, " / np.sqrt(width)", ""), "Divide the scores"),
        (changed(WEIGHTS, "np.sqrt(width)", "width"), "not by the width itself"),
        (changed(WEIGHTS, "q @ swap_axes(k", "k @ swap_axes(q"), "A row is a query"),
        (changed(WEIGHTS, "(k, -1, -2)", "(k, 0, 1)"), "last two axes"),
        (changed(WEIGHTS, "swap_axes(k, -1, -2)", "k.data.swapaxes(-1, -2)"), "gradient of `k`"),
        (changed(WEIGHTS, RULE, "g"), "uses stage 2"),
    ],
    check.self_attention: [
        (changed("SelfAttention", "return self.out(join", "return (join"), "Apply `self.out`"),
        (changed("SelfAttention", "self.heads = heads", "self.heads = 1"), "one head"),
        (changed("SelfAttention", "(q, k) @ v", "(k, q) @ v"), "are exchanged"),
        (changed("SelfAttention", "(q, k) @ v", "(q, k) @ k"), "weights by the values"),
        (changed("SelfAttention", "self.value(x)", "x"), "not `x`"),
        (changed("SelfAttention", "key = Linear(width, width)", "key = self.query"), "two names"),
        (changed("SelfAttention", "self.key =", "self.k ="), "does not find `key.weight`"),
    ],
    check.gpt: [
        (changed(MODEL, "x + self.attention", "self.attention", "x + self.mlp", "self.mlp"), "Add"),
        (changed(MODEL, "self.norm2(x)", "self.norm1(x)"), "its own layer norm"),
        (
            changed(MODEL, "x = x + self.att", "y = x + self.att", "return x +", "return y +"),
            "second",
        ),
        (changed(MODEL, f" + self.positions({POSITIONS})", ""), "embeddings of the positions"),
        (changed(MODEL, POSITIONS, "ids"), "not the ids"),
        (changed(MODEL, POSITIONS, "np.arange(len(ids))"), "`ids.shape[1]`"),
        (changed(MODEL, "in self.blocks:", "in self.blocks[:1]:"), "every block"),
        (changed(MODEL, "self.norm(x)", "x"), "`self.norm` after"),
        (changed(MODEL, "self.out(self.norm(x))", "softmax(self.out(self.norm(x)))"), "the logits"),
    ],
    check.generate: [
        (changed("generate", "list(ids)", "ids"), "Copy it first"),
        (changed("generate", "return text", "return text[len(ids) :]"), "not 4 ids"),
        (changed("generate", "[text[-context:]]", "text[-context:]"), "batch of one"),
        (changed("generate", "text[-context:]", "text"), "at most `context`"),
        (changed("generate", "text[-context:]", "text[:context]"), "the last `context`"),
        (changed("generate", ".data[0, -1]", ".data[0, 0]"), "last position's"),
        (changed("generate", DRAW, "probabilities.argmax()"), "always take the likeliest"),
        (changed("generate", "logits / temperature", "logits"), "by the temperature"),
        (changed("generate", "logits / temperature", "logits * temperature"), "by the temperature"),
    ],
}


def test_the_mask_may_be_minus_infinity():
    assert check.attention_weights(*changed(WEIGHTS, "-1e9", "-np.inf")).outcome == "Correct"


def test_the_finished_attention_agrees_with_teachflow():
    q, k, v = np.random.default_rng(0).normal(size=(3, 2, 3, 5, 4))
    ours = attention.attention_weights(Tensor(q), Tensor(k)) @ v
    np.testing.assert_allclose(ours.data, ops.attention(q, k, v, causal=True).numpy(), atol=1e-5)


def test_every_gradient_of_the_finished_gpt_is_right(capsys):
    np.random.seed(0)
    model = attention.GPT(tokens=5, context=4, width=4, heads=2, blocks=1)
    logits = model(np.array([[2, 1, 2]]))
    backward(loss := mean(logits * logits))
    step_through(loss, model.parameters())
    assert capsys.readouterr().out.startswith("Every gradient agrees")


def test_the_stepper_finds_a_softmax_rule_that_ignores_the_other_scores(capsys):
    [weights] = changed(WEIGHTS, RULE, "g * out * (1 - out)")
    q = Tensor([[0, 2], [2, 0], [2, 1]])
    backward(loss := mean(weights(q, q) @ q))
    step_through(loss)
    assert "Softmax.backward gives" in capsys.readouterr().out
