"""The language of the views, the hints and the figures. Errors are always in English.

catalogs.py   where the translations are, and reading them
figures.py    matplotlib's figures: a font that has Chinese, and their labels

`tr` and its kin, which look a message up, are in `teachflow_widgets/translation.py`. The lessons'
prose is translated by `teachflow/course/editions.py`.
"""

from contextlib import AbstractContextManager
from pathlib import Path

from teachflow.files.bundled import LESSONS, PACKAGE
from teachflow.languages import catalogs, figures
from teachflow_widgets import translation


def set_language(language: str) -> None:
    """Show views, hints and figures in this language from now on: "zh", or "en" for English.

    In a notebook, `%language zh` does the same. A course may add languages in its `locale/` folder.
    """
    folders = [LESSONS, *_course_here(), PACKAGE]
    catalogs.check_language(language, folders)
    catalog = catalogs.merged(language, folders)
    translation.install(language, catalogs.compiled(catalog))
    figures.set_up(catalog)


def _course_here() -> list[Path]:
    """A notebook runs in its course's folder, or in one below it."""
    here = Path.cwd()
    found = [folder for folder in [here, *here.parents][:3] if catalogs.languages(folder)]
    return [folder for folder in found[:1] if folder not in (LESSONS, PACKAGE)]


def writing_in(language: str, course: Path) -> AbstractContextManager[None]:
    """For a command's own pages: teachflow's words are in this language inside the block."""
    catalog = catalogs.merged(language, [course, PACKAGE], "teachflow_*")
    return translation.installed(language, catalogs.compiled(catalog))
