"""Makes a wrong answer for a project, by changing a few words of its solutions."""

import ast

from tests.lessons.test_notebooks import NUMBERED, code_cells, read

DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef


def solutions_of(topic):
    """Returns `changed(names, old, new, ...)`, which gives those answers with `old` made `new`."""
    [name] = [name for name in NUMBERED if name[3:] == f"{topic}.ipynb"]
    lines = "\n".join(cell.source for cell in code_cells(read(f"solutions/{name}"))).splitlines()
    python = "\n".join(line for line in lines if not line.startswith("%"))

    def changed(names, *edits):
        source, namespace = python, {}
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        body = [s for s in ast.parse(source).body if isinstance(s, DEFINITIONS)]
        exec(compile(ast.Module(body, []), "<answers>", "exec"), namespace)
        return tuple(namespace[name] for name in names.split())

    return changed
