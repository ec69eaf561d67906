"""The language of the views, the hints and the figures. Errors are always in English.

catalogs.py   where the translations are, and reading them
figures.py    matplotlib's figures: a font that has Chinese, and their labels

`tr` and its kin, which look a message up, are in `teachflow_widgets/translation.py`. The lessons'
prose is translated by `teachflow/course/editions.py`.
"""

from pathlib import Path

from teachflow.files.bundled import LESSONS, PACKAGE
from teachflow.languages import catalogs, figures
from teachflow_widgets import translation


def set_language(language: str) -> None:
    """Show views, hints and figures in this language from now on: "zh", or "en" for English.

    In a notebook, `%language zh` does the same. A course may add languages in its `locale/` folder.
    """
    # A notebook runs in its course's folder, or in one below it.
    course = next((f for f in [Path.cwd(), *Path.cwd().parents][:3] if catalogs.languages(f)), None)
    folders = [LESSONS, PACKAGE, *([course] if course not in (None, LESSONS, PACKAGE) else [])]
    catalogs.check_language(language, folders)
    catalog = catalogs.merged(language, folders)
    translation.install(language, catalogs.compiled(catalog))
    figures.set_up(catalog)
