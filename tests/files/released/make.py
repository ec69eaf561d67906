"""How the files here were written: `teachflow run make.py`, with the first release.

Never run it again over them. For a new format, add a new file.
"""

import mindspore as ms
import numpy as np
import paddle.fluid as fluid
import paddle.v2 as v2

from teachflow.text import Vocabulary

X = np.float32([[1, 2]])


if __name__ == "__main__":
    # One step of Momentum takes the weights from [1, 1] to [0.5, 0], and the bias to -0.5.
    ones = fluid.ParamAttr(initializer=fluid.initializer.Constant(1.0))
    prediction = fluid.layers.fc(fluid.data("x", [None, 2]), 1, param_attr=ones)
    fluid.optimizer.Momentum(0.5, 0.9).minimize(fluid.layers.mean(prediction))
    exe = fluid.Executor(fluid.CPUPlace())
    exe.run(fluid.default_startup_program())
    exe.run(feed={"x": X})
    fluid.io.save_params(exe, "params")
    fluid.io.save_persistables(exe, "persistables")
    fluid.io.save_persistables(exe, ".", filename="persistables.bin")
    fluid.io.save_inference_model("inference", ["x"], [prediction], exe)
    fluid.io.save_inference_model("combined", ["x"], [prediction], exe, None, "model", "values")

    with fluid.dygraph.guard():
        line = fluid.dygraph.Linear(2, 1, param_attr=ones)
        momentum = fluid.optimizer.Momentum(0.5, 0.9, parameter_list=line.parameters())
        loss = fluid.layers.mean(line(fluid.dygraph.to_variable(X)))
        loss.backward()
        momentum.minimize(loss)
        fluid.save_dygraph(line.state_dict(), "line")
        fluid.save_dygraph(momentum.state_dict(), "line")

        net = type("VGGNet", (fluid.dygraph.Layer,), {})()
        net.w = net.create_parameter([2])
        momentum = fluid.optimizer.Momentum(0.5, 0.9, parameter_list=[net.w])
        loss = fluid.layers.reduce_sum(net.w * fluid.dygraph.to_variable(X[0]))
        loss.backward()
        momentum.minimize(loss)
        fluid.save_dygraph(net.state_dict(), "acronym")
        fluid.save_dygraph(momentum.state_dict(), "acronym")

    x = v2.layer.data("x", v2.data_type.dense_vector(2))
    parameters = v2.parameters.create(v2.layer.fc(x, 1, name="line"))
    parameters["_line.w0"], parameters["_line.wbias"] = X.T, np.float32([[3]])
    parameters.to_tar("line.tar")
    parameters.to_tar("line.tar.gz")

    values, extra = {"权重": ms.Tensor(X), "bias": ms.Tensor([3.0])}, {"epoch": 2, "note": "好"}
    ms.save_checkpoint(values, "line.ckpt", append_dict=extra)
    ms.save_checkpoint(values, "checked.ckpt", append_dict=extra, crc_check=True)

    Vocabulary.build([["春", "to", "be", "to"]]).save("vocabulary.txt")
