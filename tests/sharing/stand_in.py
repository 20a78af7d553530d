"""As much of the Hub's HTTP interface as pushing and loading need, on loopback."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

TOKEN = "hf_stand_in"
HUB_ID = r"(?:[\w-]+/)?[\w.-]+"
RULES = {  # The Hub's lists of licences and of tasks are longer.
    "license": r"apache-2\.0|mit|gpl-3\.0|cc-by(-nc)?(-sa)?-4\.0|other|unknown",
    "pipeline_tag": "text-classification|feature-extraction",
    "language": "[a-z]{2,3}|multilingual|code",
    "base_model": HUB_ID,
    "datasets": ".+",
    "tags": ".+",
}


def card_errors(text):
    """What the Hub would refuse in a card's metadata."""
    metadata = yaml.safe_load(re.match(r"---\n(.*?)\n---\n", text, re.DOTALL)[1])
    checks = [
        (key, value, pattern)
        for key, pattern in RULES.items()
        if key in metadata
        for value in (metadata[key] if isinstance(metadata[key], list) else [metadata[key]])
    ]
    for result in (result for model in metadata.get("model-index", []) for result in model["results"]):
        checks += [("dataset.type", result["dataset"].get("type"), HUB_ID)]
        checks += [
            (f"{part}.{key}", result[part].get(key), r"[\s\S]+")
            for part, key in [("dataset", "name"), ("task", "type")]
        ]
    return [
        f'"{key}" with value "{value}" fails to match the required pattern: {pattern}'
        for key, value, pattern in checks
        if not isinstance(value, str) or not re.fullmatch(pattern, value, re.ASCII)
    ]


def commit_of(branch):
    return hashlib.sha1(branch.encode()).hexdigest()


def is_large(path):
    """As a new repository's `.gitattributes` has it."""
    return path.endswith(".safetensors")


class Hub(BaseHTTPRequestHandler):
    """One user, `ana`, who may write to her own namespace.

    `server.repos` holds each repository's `files` on main, `branches` and `commits`; `server.large_files` is LFS.
    """

    head = commit_of("main")  # Of the branch that a request is about.

    def log_message(self, *arguments):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), "X_Repo_Commit": self.head, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def missing(self, kind):
        return self.reply({"error": f"{kind} not found"}, 404, X_Error_Code=f"{kind}NotFound")

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def do_PUT(self):
        content = self.body()
        self.server.large_files[hashlib.sha256(content).hexdigest()] = content
        self.reply(b"")

    def do_POST(self):
        path, body = urlsplit(self.path).path, self.body()
        if path == "/api/validate-yaml":
            return self.validate(card_errors(json.loads(body)["content"]))
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid username or password."}, 401)
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path.endswith(".git/info/lfs/objects/batch"):
            return self.reply({"transfer": "basic", "objects": list(map(self.lfs_action, json.loads(body)["objects"]))})
        if path == "/lfs/verify":
            return self.reply({}, 200 if json.loads(body)["oid"] in self.server.large_files else 404)
        name, action, revision = re.fullmatch(r"/api/models/(.+)/(preupload|commit|branch)/(.+)", path).groups()
        branches, revision = self.server.repos[name]["branches"], unquote(revision)
        if action == "branch":
            status = 409 if revision in branches else 200
            branches.setdefault(revision, dict(branches["main"]))
            return self.reply({}, status)
        if revision not in branches:
            return self.missing("Revision")
        if action == "commit":
            return self.commit(name, branches[revision], body)
        modes = {file["path"]: "lfs" if is_large(file["path"]) else "regular" for file in json.loads(body)["files"]}
        return self.reply(
            {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}
        )

    def validate(self, errors):
        plain = self.headers["Accept"] == "text/plain"
        body = "\n".join(errors).encode() if plain else {"errors": [{"message": error} for error in errors]}
        return self.reply(body, 400 if errors else 200)

    def create(self, request):
        owner = request.get("organization") or "ana"
        if owner != "ana":
            return self.reply({"error": "No rights."}, 403 if owner == "ben" else 404)
        name, private = f"ana/{request['name']}", request.get("private") or request.get("visibility") == "private"
        status, files = 409 if name in self.server.repos else 200, {}
        self.server.repos.setdefault(
            name, {"private": private, "files": files, "branches": {"main": files}, "commits": []}
        )
        return self.reply({"url": f"{self.server.url}/{name}"}, status)

    def lfs_action(self, file):
        actions = {action: {"href": f"{self.server.url}/lfs/{action}"} for action in ("upload", "verify")}
        return file if file["oid"] in self.server.large_files else file | {"actions": actions}

    def commit(self, name, files, body):
        self.server.may_commit.wait()
        header, *changes = map(json.loads, body.splitlines())
        if any(change["key"] == "file" and is_large(change["value"]["path"]) for change in changes):
            return self.reply({"error": "Your push was rejected because it contains binary files."}, 400)
        for kind, file in ((change["key"], change["value"]) for change in changes):
            if kind == "deletedFile":
                del files[file["path"]]
            elif kind == "lfsFile":
                files[file["path"]] = self.server.large_files[file["oid"]]
            else:
                files[file["path"]] = base64.b64decode(file["content"])
        self.server.repos[name]["commits"].append(header["value"])
        return self.reply({"commitUrl": f"{self.server.url}/{name}/commit/{self.head}", "commitOid": self.head})

    def do_GET(self):
        pattern = r"(?:/api/models)?/([^/]+/[^/]+)(?:/(tree|resolve|revision)/([^/]+)/?(.*))?"
        name, action, revision, path = re.fullmatch(pattern, urlsplit(self.path).path).groups()
        repo = self.server.repos.get(name)
        if repo is None or (repo["private"] and self.headers["Authorization"] != f"Bearer {TOKEN}"):
            return self.missing("Repo")
        branch = {commit_of(branch): branch for branch in repo["branches"]}.get(revision, unquote(revision or "main"))
        files, self.head = repo["branches"].get(branch), commit_of(branch)
        if files is None:
            return self.missing("Revision")
        if action in (None, "revision"):
            return self.reply({"id": name, "sha": self.head, "siblings": [{"rfilename": path} for path in files]})
        if action == "tree" and not path:
            return self.reply(
                [{"type": "file", "path": path, "size": len(files[path]), "oid": self.head} for path in files]
            )
        if action == "tree" or path not in files:
            return self.missing("Entry")
        return self.reply(files[path], ETag=f'"{hashlib.sha256(files[path]).hexdigest()}"')

    do_HEAD = do_GET


@contextmanager
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.repos, server.large_files, server.url = {}, {}, f"http://127.0.0.1:{server.server_port}"
        server.may_commit = threading.Event()
        server.may_commit.set()
        server.environment = {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": TOKEN,
            "HF_HUB_OFFLINE": "0",
            "HF_HUB_DISABLE_XET": "1",
        }
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.may_commit.set()
        server.shutdown()
