"""An ordinary Fluid program. Try it: teachflow run --report out.html fluid_diabetes.py"""

import paddle
import paddle.fluid as fluid

from teachflow import datasets, seed

seed(0)


def patients(split):
    return lambda: zip(*datasets.diabetes(split))


x = fluid.data("x", [None, 10])
y = fluid.data("y", [None, 1])
prediction = fluid.layers.fc(x, size=1)
loss = fluid.layers.mean(fluid.layers.square_error_cost(prediction, y))
test_program = fluid.default_main_program().clone(for_test=True)
fluid.optimizer.SGD(learning_rate=0.01).minimize(loss)

place = fluid.CPUPlace()
exe = fluid.Executor(place)
exe.run(fluid.default_startup_program())
feeder = fluid.DataFeeder([x, y], place)
batches = paddle.batch(paddle.reader.shuffle(patients("train"), 500), 32)

for _ in range(50):
    for batch in batches():
        exe.run(feed=feeder.feed(batch), fetch_list=[loss])

[error] = exe.run(test_program, feed=feeder.feed(patients("test")()), fetch_list=[loss])
print(f"test error {float(error):.0f}")
