"""Run notebooks from top to bottom, and store them with their outputs.

uv run python lessons/store.py                        # the start page, lessons and solutions
uv run python lessons/store.py lessons/03_*.ipynb     # only these
"""

import sys
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

HERE = Path(__file__).parent
# Nothing about the machine that ran them, and no widget state.
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}


def execute(notebook: nbformat.NotebookNode) -> None:
    # With no folders to search, the only kernel is this Python's own.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, manager, record_timing=False, coalesce_streams=True)
    client.execute(cwd=HERE, cleanup_kc=True)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):  # a widget would hide the still picture beside it
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)


def main(paths: list[Path]) -> None:
    for path in paths or [*sorted(HERE.glob("*.ipynb")), *sorted(HERE.glob("solutions/*.ipynb"))]:
        notebook = nbformat.read(path, as_version=4)
        execute(notebook)
        nbformat.write(notebook, path)
        print(f"{path.stat().st_size / 1000:5.0f} kB  {path}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
