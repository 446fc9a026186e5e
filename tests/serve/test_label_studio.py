from latticener.data.formats.label_studio_tasks import labelling_config
from tests.serve.helpers import ask, running

TEXT = "😀\r\n张伟在杭州工作。"
CONFIG = """<View><Text name="title" value="$title"/><Text name="doc" value="$item.body"/>
<Labels name="mood" toName="title"><Label value="happy"/></Labels>
<Labels name="ner" toName="doc"><Label value="地点" predicted_values="GPE, loc"/></Labels></View>"""


def results(url, config, *data):
    tasks = [{"id": number, "data": own, "annotations": []} for number, own in enumerate(data)]
    body = {"tasks": tasks, "label_config": config, "params": {"context": None}}
    return ask(url, "/label-studio/predict", body).json


def test_tasks_get_predictions_in_the_projects_own_names(tagger):
    with running(tagger) as url:
        assert ask(url, "/label-studio/health").status == 200
        version = ask(url, "/label-studio/setup", {"schema": CONFIG}).json["model_version"]
        [ours] = results(url, labelling_config(tagger.labels), {"text": TEXT})["results"]
        theirs, blank = results(url, CONFIG, {"item": {"body": TEXT}}, {"item": {"body": ""}})[
            "results"
        ]
        assert "no 'item.body'" in results(url, CONFIG, {"text": TEXT})["detail"]
        by_address = CONFIG.replace('name="doc"', 'name="doc" valueType="url"')
        for config in "<Labels", CONFIG.replace("loc", "x"), by_address:
            assert ask(url, "/label-studio/setup", {"schema": config}).status == 422
            assert "label-config" in results(url, config, {"text": TEXT})["detail"]

    assert [own["value"] for own in ours["result"]] == [
        {"start": 3, "end": 5, "text": "张伟", "labels": ["PER"]},
        {"start": 6, "end": 8, "text": "杭州", "labels": ["LOC"]},
    ]
    [span] = theirs["result"]
    assert (span["from_name"], span["to_name"], span["value"]["labels"]) == ("ner", "doc", ["地点"])
    assert (blank["result"], ours["model_version"]) == ([], version)

    tagger.add_words("云学堂")
    with running(tagger) as url:
        assert ask(url, "/label-studio/setup", {}).json["model_version"] != version


def test_refusals_are_logged_since_label_studio_hides_them(tagger, caplog):
    with running(tagger, max_body=1000) as url:
        ask(url, "/label-studio/setup", {"schema": "<Labels", "access_token": "secret"})
        results(url, CONFIG, {"text": TEXT})
        results(url, CONFIG, {"text": TEXT * 100})
    for cause, message in zip(["not XML", "item.body", "--max-body"], caplog.messages, strict=True):
        assert cause in message and "secret" not in message
