"""Paddle Fluid 1.8.5, translated into the core.

A layer (`layers/`) uses a Builder (`_builder.py`) to append operators, and the table in
`operators/` turns each operator into core ops.
"""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid import (
    _sugar,  # noqa: F401  (gives Variables their operators)
    average,
    backward,
    clip,
    compiler,
    core,
    dygraph,
    executor,
    framework,
    initializer,
    install_check,
    io,
    layer_helper,
    layers,
    metrics,
    nets,
    optimizer,
    param_attr,
    profiler,
    regularizer,
    transpiler,
    unique_name,
)
from teachflow.dialects.paddle.fluid.backward import gradients
from teachflow.dialects.paddle.fluid.compiler import (
    BuildStrategy,
    CompiledProgram,
    ExecutionStrategy,
    cpu_places,
    cuda_places,
    memory_optimize,
)
from teachflow.dialects.paddle.fluid.core import (
    CPUPlace,
    CUDAPlace,
    LoDTensor,
    Scope,
    is_compiled_with_cuda,
)
from teachflow.dialects.paddle.fluid.data_feeder import DataFeeder
from teachflow.dialects.paddle.fluid.dygraph import (
    BatchNorm,
    Conv2D,
    Conv2DTranspose,
    Embedding,
    Layer,
    LayerNorm,
    Linear,
    Pool2D,
    disable_dygraph,
    enable_dygraph,
    load_dygraph,
    save_dygraph,
)
from teachflow.dialects.paddle.fluid.executor import (
    Executor,
    ParallelExecutor,
    global_scope,
    scope_guard,
)
from teachflow.dialects.paddle.fluid.framework import (
    Program,
    Variable,
    default_main_program,
    default_startup_program,
    in_dygraph_mode,
    name_scope,
    program_guard,
    require_version,
)
from teachflow.dialects.paddle.fluid.io import load, save
from teachflow.dialects.paddle.fluid.layers.inputs import checked_data as data
from teachflow.dialects.paddle.fluid.layers.lookups import embedding_of_any_shape as embedding
from teachflow.dialects.paddle.fluid.layers.lookups import one_hot_of_any_shape as one_hot
from teachflow.dialects.paddle.fluid.lod_tensor import (
    create_lod_tensor,
    create_random_int_lodtensor,
)
from teachflow.dialects.paddle.fluid.param_attr import ParamAttr

__all__ = [
    "BatchNorm", "BuildStrategy", "CPUPlace", "CUDAPlace", "CompiledProgram", "Conv2D",
    "Conv2DTranspose", "DataFeeder", "Embedding", "ExecutionStrategy", "Executor", "Layer",
    "LayerNorm", "Linear", "LoDTensor", "ParallelExecutor", "ParamAttr", "Pool2D", "Program",
    "Scope", "Tensor", "Variable", "average", "backward", "clip", "compiler", "core", "cpu_places",
    "create_lod_tensor", "create_random_int_lodtensor", "cuda_places", "data",
    "default_main_program", "default_startup_program", "disable_dygraph", "dygraph", "embedding",
    "enable_dygraph", "executor", "framework", "global_scope", "gradients", "in_dygraph_mode",
    "initializer", "install_check", "io", "is_compiled_with_cuda", "layer_helper", "layers", "load",
    "load_dygraph", "memory_optimize", "metrics", "name_scope", "nets", "one_hot", "optimizer",
    "param_attr", "profiler", "program_guard", "regularizer", "require_version", "save",
    "save_dygraph", "scope_guard", "transpiler", "unique_name",
]  # fmt: skip
Tensor = LoDTensor
publish(globals())
