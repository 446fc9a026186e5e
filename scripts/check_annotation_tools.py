"""Take texts through the real Label Studio and doccano, and train on what comes back.

    python scripts/check_annotation_tools.py --label-studio VENV --doccano VENV

Each tool is installed in a virtual environment of its own: docs/loop.md has the commands. They run
on 127.0.0.1, with their data in a temporary folder. Needs playwright, and Chromium on PATH.
"""

import argparse
import io
import json
import os
import secrets
import socket
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from draw_pictures import chromium
from playwright.sync_api import Page, sync_playwright

import latticener
from latticener.cli import main as command_line

TEXTS = [
    "😀👨‍👩‍👧今天\r\n王小明在杭州工作。",
    "𠮷野家开业\r\n\r\n❤️李芳毕业于北京大学。",
    "张伟从上海去了南京。",
    "今天天气很好。",
]
PASSWORD, PATIENCE = secrets.token_hex(), 300


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"Not so: {claim}")
    print(f"Checked: {claim}")


def eventually(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if holds():
            return
        time.sleep(0.5)
    raise TimeoutError


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", port))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command: object, port: int | None = None, **options: Any) -> Iterator[str]:
    """Yields its address, once it listens."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as process:
        try:
            if port:
                eventually(lambda: process.poll() is not None or listens(port))
            require(process.poll() is None, f"{Path(str(command[0])).name} runs")
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


class Trip:
    """The texts, what the general model finds in them, and a browser that also calls the API."""

    def __init__(self, folder: Path, page: Page) -> None:
        self.folder, self.page, self.url = folder, page, ""
        self.raw, self.found = folder / "raw.jsonl", latticener.load().predict(TEXTS)
        records = ({"id": 100 + number, "text": text} for number, text in enumerate(TEXTS))
        self.raw.write_text("".join(f"{json.dumps(record)}\n" for record in records))

    def written(self, *command: str) -> str:
        path = self.folder / "written"
        require(not command_line([*command, "--output", str(path)]), f"{command[0]} succeeds")
        return path.read_text(encoding="utf-8")

    def call(self, route: str, **sent: Any) -> Any:
        cookies = {own["name"]: own["value"] for own in self.page.context.cookies()}
        headers = {"X-CSRFToken": cookies.get("csrftoken", "")}
        method = "POST" if sent else "GET"
        response = self.page.request.fetch(self.url + route, method=method, headers=headers, **sent)
        if not response.ok:
            raise SystemExit(f"{route} answered {response.status}: {response.text()[:500]}")
        return response.json() if "json" in response.headers["content-type"] else response.body()

    def check_export(self, path: Path) -> None:
        documents = sorted(latticener.read(path), key=lambda document: document.meta["id"])
        expected = [
            (100 + number, text, [entity.span for entity in self.found[number]])
            for number, text in enumerate(TEXTS)
        ]
        read = [(own.meta["id"], own.text, [e.span for e in own.entities]) for own in documents]
        require(read == expected, "the export has the same ids, texts and spans")
        data = {"train": path, "dev": path}
        metrics = latticener.train({"data": data, "output": path.with_suffix(".run")})
        require(metrics["dev"]["f1"] == 1, "a model learns every span from the export")


def through_label_studio(trip: Trip, environment: Path, stack: ExitStack) -> None:
    port, ours, page = free_port(), free_port(), trip.page
    settings = {
        "LABEL_STUDIO_BASE_DATA_DIR": str(trip.folder / "label-studio"),
        # With either, Label Studio calls no backend on its own machine.
        **dict.fromkeys(["ML_BLOCK_LOCAL_IP", "SSRF_PROTECTION_ENABLED"], "false"),
        **dict.fromkeys(["COLLECT_ANALYTICS", "LATEST_VERSION_CHECK"], "false"),
        **dict.fromkeys(["SENTRY_DSN", "FRONTEND_SENTRY_DSN"], ""),
    }
    user = "--username", "check@example.com", "--password", PASSWORD
    options = "--no-browser", "--internal-host=127.0.0.1", f"--port={port}", *user
    command = environment / "bin/label-studio", *options
    trip.url = stack.enter_context(running(*command, port=port, env=os.environ | settings))
    serve = sys.executable, "-m", "latticener", "serve", "general", "--port", ours
    backend = stack.enter_context(running(*serve, port=ours))
    page.goto(f"{trip.url}/user/login/")
    page.fill("#email", user[1])
    page.fill("#password", PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")

    def new_project(tasks: object) -> int:
        config = trip.written("label-config", "general")
        number = trip.call("/api/projects/", data={"title": "check", "label_config": config})["id"]
        trip.call(f"/api/projects/{number}/import", data=tasks)
        return number

    def accept_every_task(project: int) -> None:
        page.goto(f"{trip.url}/projects/{project}/data")
        page.get_by_text("Label All Tasks").click()
        for text, entities in zip(TEXTS, trip.found, strict=True):
            page.locator(".lsf-htx-richtext", has_text=text[-5:]).wait_for()
            marks = page.locator(".htx-highlight")
            if entities:
                marks.first.wait_for()
            shown = marks.all_text_contents()
            require(shown == [entity.text for entity in entities], f"Label Studio marks {shown}")
            with page.expect_response("**/annotations*"):
                page.get_by_role("button", name="submit").first.click()

    tasks = trip.written("predict", "general", str(trip.raw), "--to=label-studio")
    accept_every_task(project := new_project(json.loads(tasks)))
    export = trip.folder / "label-studio.json"
    export.write_text(json.dumps(trip.call(f"/api/projects/{project}/export?exportType=JSON")))
    trip.check_export(export)

    print("Now with bare texts, which the backend must annotate")
    project = new_project([{"text": text} for text in TEXTS])
    trip.call(
        "/api/ml/", data={"project": project, "title": "ours", "url": f"{backend}/label-studio"}
    )
    accept_every_task(project)


def through_doccano(trip: Trip, environment: Path, stack: ExitStack) -> None:
    port, program, home = free_port(), environment / "bin/doccano", trip.folder / "doccano"
    [backend] = environment.glob("lib/*/site-packages/backend")
    settings = os.environ | {"DOCCANO_HOME": str(home)}
    for command in ["init"], ["createuser", "--password", PASSWORD]:
        subprocess.run([program, *command], env=settings, check=True, stdout=subprocess.DEVNULL)
    stack.enter_context(running(program, "task", "--concurrency=1", env=settings))
    # `doccano webserver` would listen on every network.
    web = environment / "bin/gunicorn", f"--bind=127.0.0.1:{port}", "config.wsgi"
    settings |= {
        "STANDALONE": "True",
        "DJANGO_SETTINGS_MODULE": "config.settings.production",
        "DATABASE_URL": f"sqlite:///{home}/db.sqlite3",
        "MEDIA_ROOT": str(home / "media"),
    }
    trip.url = stack.enter_context(running(*web, port=port, env=settings, cwd=backend))
    trip.call("/v1/auth/login/", data={"username": "admin", "password": PASSWORD})

    def finished(task: dict[str, str]) -> Any:
        route = f"/v1/tasks/status/{task['task_id']}"
        eventually(lambda: trip.call(route)["ready"])
        return trip.call(route)["result"]

    kind = {"project_type": "SequenceLabeling", "resourcetype": "SequenceLabelingProject"}
    number = trip.call("/v1/projects", data={"name": "check", "description": "-"} | kind)["id"]
    content = trip.written("predict", "general", str(trip.raw), "--to=doccano").encode()
    file = {"name": "tasks.jsonl", "mimeType": "application/json", "buffer": content}
    upload = trip.call("/v1/fp/process/", multipart={"filepond": file}).decode()
    order = {"format": "JSONL", "task": "SequenceLabeling", "uploadIds": [upload]}
    errors = finished(trip.call(f"/v1/projects/{number}/upload", data=order))["error"]
    require(not errors, f"doccano imports with no error {errors or ''}")
    for place, entities in enumerate(trip.found[:-1], 1):
        trip.page.goto(f"{trip.url}/projects/{number}/sequence-labeling?page={place}")
        trip.page.locator(UNDERLINES).first.wait_for(state="attached")
        shown = trip.page.eval_on_selector_all(UNDERLINES, UNDERLINED)
        require(shown == [entity.text for entity in entities], f"doccano underlines {shown}")
    finished(task := trip.call(f"/v1/projects/{number}/download", data={"format": "JSONL"}))
    archive = trip.call(f"/v1/projects/{number}/download?taskId={task['task_id']}")
    zipfile.ZipFile(io.BytesIO(archive)).extractall(export := trip.folder / "export")
    trip.check_export(export)


UNDERLINES = "svg g > line"
# The characters that stand over each of doccano's lines.
UNDERLINED = """lines => lines.map(line => {
    const text = line.ownerSVGElement.querySelector("text");
    const [from, to] = [line.x1.baseVal.value, line.x2.baseVal.value];
    return text.textContent.split("").filter((_, at) => {
        const box = text.getExtentOfChar(at), middle = box.x + box.width / 2;
        return from < middle && middle < to;
    }).join("");
})"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label-studio", type=Path, metavar="VENV")
    parser.add_argument("--doccano", type=Path, metavar="VENV")
    arguments = parser.parse_args()
    tools = {through_label_studio: arguments.label_studio, through_doccano: arguments.doccano}
    if not any(tools.values()):
        parser.error("name at least one tool")
    for through, environment in tools.items():
        if environment:
            with TemporaryDirectory() as folder, sync_playwright() as driver, ExitStack() as stack:
                page = driver.chromium.launch(executable_path=chromium()).new_page()
                page.set_default_timeout(1000 * PATIENCE)
                page.route(lambda url: "//127.0.0.1:" not in url, lambda route: route.abort())
                through(Trip(Path(folder), page), environment.resolve(), stack)


if __name__ == "__main__":
    main()
