import email.message
import sys

import pytest

from teachflow import TeachflowError
from teachflow.extras import import_extra


def test_an_installed_module_is_imported():
    assert import_extra("email.message", "mail", "Writing home") is email.message


@pytest.mark.parametrize(("pip", "command"), [(pytest, "pip"), (None, "uv pip")])
def test_a_missing_one_gives_a_hint_of_one_line(monkeypatch, pip, command):
    monkeypatch.setitem(sys.modules, "pip", pip)
    monkeypatch.setitem(sys.modules, "email", None)
    with pytest.raises(ImportError) as caught:
        import_extra("email.message", "mail", "Writing home")
    assert isinstance(caught.value, TeachflowError)
    assert str(caught.value) == (
        "Writing home needs the package email.\n"
        f'Install it with: {command} install "teachflow[mail]"'
    )
