"""MindRecord is left out. Its usual names can be imported, and say so when they are used."""

from teachflow.dialects.surface import refusing

FileWriter = FileReader = MindDataset = Cifar10ToMR = Cifar100ToMR = MnistToMR = refusing(
    "teachflow neither reads nor writes MindRecord files.",
    "Read the original data, with GeneratorDataset, NumpySlicesDataset or ImageFolderDataset.",
)
