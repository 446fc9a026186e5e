import re

import pytest

from latticener.document import Document, Entity
from latticener.example import Example
from latticener.training.collator import with_lists_run_on


def annotated(marked):
    """`[P张伟]` is an entity of type P."""
    text, entities = "", []
    for label, name, plain in re.findall(r"\[(.)(.*?)\]|(.)", marked):
        if name:
            entities.append(Entity(len(text), len(text) + len(name), label, name))
        text += name + plain
    return Example.of(Document(text, tuple(entities)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[P张伟]、[P王芳]、[P李晓明]到了[L北京]", "[P张伟][P王芳][P李晓明]到了[L北京]"),
        ("在[L京]、[L沪]、[P张伟]、[P王芳]、", "在[L京][L沪]、[P张伟][P王芳]、"),
        ("[O甲、乙厂]、[O丙厂]、[O丁厂]", "[O甲、乙厂][O丙厂][O丁厂]"),
    ],
)
def test_a_list_runs_on_and_its_names_keep_their_places(before, after):
    assert with_lists_run_on(annotated(before)) == annotated(after)


@pytest.mark.parametrize(
    "marked", ["[P张伟]、[P王芳]", "[P张伟]，[P王芳]，[P李敏]", "吃、喝、玩", ""]
)
def test_what_is_no_list_of_names_stays(marked):
    assert with_lists_run_on(annotated(marked)) == annotated(marked)
