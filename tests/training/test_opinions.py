from latticener.data.example import Example
from latticener.training.labelling.opinions import opinions


def test_the_stranger_suggests_and_every_model_judges(tagger):
    given, found = (3, 5, "ORG"), (3, 5, "LOC")
    examples, stranger = [Example("张伟在杭州工作。", ((given,),))], tagger.model
    tagger.add_words({"杭州": "ORG"}, force=True)

    ((_, alone),) = opinions(stranger, [], examples)
    ((_, together),) = opinions(stranger, [tagger.model], examples)

    assert together.found.keys() == alone.found.keys()
    assert together.found[found] < 0 < alone.found[found]
    assert together.against[given] < 0 < alone.against[given]
