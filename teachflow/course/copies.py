"""A student's copy of a course: making it, bringing it up to date, and restoring one lesson.

An edited file is never moved, and changes only when the student asks for another language: then
the course's own prose is swapped, around their work. When lessons are renumbered it keeps its old
name, as do the lessons that it links to, and the links in all other files are pointed at those
names.

The folder keeps a fingerprint of each file as it was handed out. Release 0.1.0 kept none, so its
fingerprints are in `first_release.json`.
"""

import os
import posixpath
import re
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.course import editions, notebooks
from teachflow.course.fingerprints import as_record, fingerprint, fingerprint_of, read_record
from teachflow.course.handouts import COPY_RECORD, handout
from teachflow.course.lessons import START_PAGE, Course, stem_called, unnumbered
from teachflow.files.reading import DATA, read_file
from teachflow.files.writing import SaveError, write_file
from teachflow.languages import catalogs
from teachflow_widgets.translation import ENGLISH, tr

_LANGUAGE_RECORD = ".teachflow-language"
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")
_LINK = re.compile(r'(?<=\]\()[^()\s#"]+\.ipynb')
_MOST_NAMES = 5


class Copy:
    """A `name` is a file's path in the course, and a `place` its path in the student's folder."""

    def __init__(self, course: Course, folder: Path, language: str | None = None) -> None:
        """Without a language, the folder keeps the one that it has."""
        given = handout(course)
        self.folder, self._course, self._notebooks = folder, course, given.notebooks
        self._english, self._switching = given.files, language is not None
        self._earlier_language = _language_of(folder, course)
        self.language = self._earlier_language if language is None else language
        self._files = editions.edition(course, given.files, self.language)
        self._record = read_record(folder / COPY_RECORD)
        self._first = read_record(_FIRST_RELEASE)
        self._found = self._find()
        self._places = {name: (self._found[name] or [name])[0] for name in self._files}

    @property
    def first_page(self) -> str:
        return self._places[START_PAGE if START_PAGE in self._files else self._notebooks[0]]

    def refresh(self) -> list[str]:
        """Add the missing files, replace the outdated unedited ones, and say what was done."""
        edited, linked = self._choose_places()
        switched = self._switch_language() if self._switching else []
        updated, outdated, failures = [], [], []
        for name, place in self._places.items():
            content = self._fresh(name)
            latest = fingerprint_of(name, content)
            if place in edited:
                outdated += [place] * (self._given(place)[:1] not in ([], [latest]))
                continue
            try:
                if fingerprint(self.folder / place) != latest:
                    write_file(self.folder / place, content)
                    is_reworded = bool(switched) and name.endswith(".md")
                    updated += [place] * (bool(self._found[name]) and not is_reworded)
            except SaveError as error:
                if not self._found[name]:
                    raise
                failures.append(f"Not updated. {error.problem}")  # the older one still works
                continue
            self._record[place] = latest
            for earlier in set(self._found[name]) - {place} - edited - linked:
                with suppress(OSError):
                    (self.folder / earlier).unlink()
                    self._record.pop(earlier, None)
        self._save_record()
        behind = [place for name, place in self._places.items() if place != name]
        return [
            *switched,
            *_listing(tr("Brought up to date, as you had not edited them"), updated),
            *_listing(tr("Left as you edited them, though there are newer versions"), outdated),
            *[tr("To get one, add --restore NAME. Your version is kept beside it.")]
            * bool(outdated),
            *_listing(
                tr("These keep their old numbers, so that your files and links work"), behind
            ),
            *failures[:1],
        ]

    def restore(self, lesson: str) -> list[str]:
        """Put a fresh lesson in place of the student's, which is kept, and say what was done."""
        if self.language != self._earlier_language:
            raise UsageError(
                f"The lessons in {self.folder} are not in {self.language!r}.",
                f"Leave out --language, or first run `teachflow lab --language {self.language}`.",
            )
        stems = [name.removesuffix(".ipynb") for name in self._files if name.endswith(".ipynb")]
        name = f"{stem_called(lesson, stems)}.ipynb"
        if not any(self._found[f"{stem}.ipynb"] for stem in stems):
            raise UsageError(
                f"There are no lessons in {self.folder}, so there is nothing to restore.",
                "Run this where you ran `teachflow lab`, or give --dir the folder that has them.",
            )
        path, fresh = self.folder / self._places[name], self._fresh(name)
        if path.is_file() and path.read_bytes() == fresh:
            return [tr("{path} has not been changed, so there is nothing to restore.", path=path)]
        report = [tr("Restored {path}.", path=path)]
        if os.path.exists(path):
            others = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
            kept = next(other for other in others if not os.path.lexists(other))
            write_file(kept, path.read_bytes(), like=path)
            report.append(tr("Your version is beside it, as {name}.", name=kept.name))
            report.append(tr("If the lesson is open, choose File > Reload Notebook from Disk."))
        write_file(path, fresh)
        self._record[self._places[name]] = fingerprint(path)
        self._save_record()
        return report

    def _switch_language(self) -> list[str]:
        """Reword the student's notebooks in place. Their code, outputs and own notes all stay."""
        languages = {ENGLISH, *catalogs.languages(self._course.folder)} - {self.language}
        others = [editions.edition(self._course, self._english, one) for one in sorted(languages)]
        changed, failed = [], []
        for name, places in self._found.items():
            for place in places if name.endswith(".ipynb") else []:
                try:
                    earlier = [self._relinked(name, files[name]) for files in others]
                    changed += [place] * self._reword(place, earlier, self._fresh(name))
                except (UsageError, SaveError):
                    failed.append(place)
        if self.language != self._earlier_language:
            write_file(self.folder / _LANGUAGE_RECORD, self.language.encode())
        done = tr(
            "The lessons are now in {code!r}. Your answers and notes are kept. "
            "If one is open, choose File > Reload Notebook from Disk.",
            code=self.language,
        )
        return [
            *[done] * bool(changed),
            *_listing(tr("Left in their old language, as they cannot be read or saved"), failed),
        ]

    def _reword(self, place: str, earlier: list[bytes], fresh: bytes) -> bool:
        """Bring one notebook from any of the earlier editions to the fresh one, if it is not."""
        path, wanted = self.folder / place, notebooks.parse(fresh)
        words = {
            old["source"].strip(): new["source"]
            for content in earlier
            for old, new in zip(notebooks.parse(content)["cells"], wanted["cells"])
            if old["cell_type"] == "markdown"
        }
        document = notebooks.load(path)
        before = notebooks.as_bytes(document)
        editions.reword(document, words, notebooks.summary(place, wanted).language)
        if (after := notebooks.as_bytes(document)) == before:
            return False
        write_file(path, after)
        if fingerprint_of(place, before) in self._given(place):  # so that it is still unedited
            self._record[place] = fingerprint_of(place, after)
        elif self._record.get(place) in [fingerprint_of(place, content) for content in earlier]:
            self._record[place] = fingerprint_of(place, fresh)  # edited, but not out of date
        return True

    def _find(self) -> dict[str, list[str]]:
        """The student's copies of each file. One with today's name comes first."""
        found = {name: [name] * os.path.lexists(self.folder / name) for name in self._files}
        lessons = [name for name in self._files if name.endswith(".ipynb")]
        shared = Counter(map(unnumbered, lessons))  # only numbers tell 1_quiz from 2_quiz
        names = {unnumbered(name): name for name in lessons if shared[unnumbered(name)] == 1}
        for parent in {posixpath.dirname(name) for name in lessons}:
            for path in sorted((self.folder / parent).glob("*.ipynb")):
                place = posixpath.join(parent, path.name)
                name = names.get(unnumbered(place), place)
                if name != place and self._began_as(place, name):
                    found[name].append(place)
        return found

    def _began_as(self, place: str, name: str) -> bool:
        """A student's own notebook may happen to have a lesson's name."""
        with suppress(UsageError):
            if checks := notebooks.read(self.folder / place).checks:
                lesson = notebooks.summary(name, notebooks.parse(self._files[name]))
                return bool(checks & lesson.checks)
        return bool(self._given(place))

    def _given(self, place: str) -> list[str]:
        """The fingerprints with which it was handed out, the latest first."""
        return [known[place] for known in (self._record, self._first) if place in known]

    def _choose_places(self) -> tuple[set[str], set[str]]:
        """Return the places that are edited, and those that must stay for another reason."""
        edited = {
            place
            for name, places in self._found.items()
            for place in places
            if fingerprint(self.folder / place)
            not in (
                *self._given(place),
                *(fingerprint_of(name, files[name]) for files in (self._files, self._english)),
            )
        }
        linked = {target for place in edited for target in self._links_in(place)}
        for name, places in self._found.items():
            linked.update(place for place in places if (self.folder / place).is_symlink())
            staying = [p for p in places if p in edited] + [p for p in places if p in linked]
            self._places[name] = (staying or [name])[0]
        return edited, linked

    def _links_in(self, place: str) -> list[str]:
        with suppress(TeachflowError):
            if place.endswith(".ipynb"):
                cells = notebooks.load(self.folder / place)["cells"]
                text = "\n".join(cell["source"] for cell in cells)
            else:
                text = read_file(self.folder / place, DATA).decode(errors="replace")
            return [_target(place, link) for link in _LINK.findall(text)]
        return []

    def _fresh(self, name: str) -> bytes:
        """The file as it is handed out, with links that lead to the student's copies."""
        return self._relinked(name, self._files[name])

    def _relinked(self, name: str, content: bytes) -> bytes:
        def relinked(link: re.Match[str]) -> str:
            target = _target(name, link[0])
            if (place := self._places.get(target, target)) == target:
                return link[0]
            return posixpath.join(posixpath.dirname(link[0]), quote(posixpath.basename(place)))

        if not name.endswith((".ipynb", ".md")):
            return content
        text = content.decode(errors="surrogateescape")
        return _LINK.sub(relinked, text).encode(errors="surrogateescape")

    def _save_record(self) -> None:
        if self._record != read_record(self.folder / COPY_RECORD):
            with suppress(SaveError):  # the lessons in a read-only folder can still be opened
                write_file(self.folder / COPY_RECORD, as_record(self._record))


def _language_of(folder: Path, course: Course) -> str:
    with suppress(TeachflowError):
        language = read_file(folder / _LANGUAGE_RECORD, DATA).decode(errors="replace").strip()
        if language in catalogs.languages(course.folder):
            return language
    return ENGLISH


def _target(source: str, link: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source), unquote(link)))


def _listing(heading: str, names: list[str]) -> list[str]:
    files = ", ".join(names[:_MOST_NAMES])
    if len(names) > _MOST_NAMES:
        files = tr("{files} and {count} more", files=files, count=len(names) - _MOST_NAMES)
    return [tr("{heading}: {files}.", heading=heading, files=files)] if names else []
