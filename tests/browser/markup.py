from dataclasses import replace

from latticener.tagging.tagger import Tagger

# Would end any element or attribute around it, and add an <i>, which neither page has.
MARKUP = "\"'></script></svg><i>&lt;"


def with_markup(tagger):
    """The same model, with markup in every label and as a word."""
    model, labels = tagger.model, tuple(label + MARKUP for label in tagger.labels)
    as_text = model.featuriser.config.model_copy(update={"layout": False})  # Or <i> is no word.
    featuriser, gazetteer = replace(model.featuriser, config=as_text), model.gazetteer
    edited = Tagger(
        replace(model, featuriser=featuriser, gazetteer=replace(gazetteer, labels=labels))
    )
    edited.add_words(["<i>"])
    return edited


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
