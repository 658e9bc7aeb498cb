"""Annif's REST API, with a project for each descriptor model."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from lexsieve import __version__
from lexsieve.core.manifest import MANIFEST
from lexsieve.corpus.shard import sharded, tag_shard
from lexsieve.data.document import Document
from lexsieve.data.readers.documents.reader import cleaned
from lexsieve.descriptors.assignment import assign_shard
from lexsieve.descriptors.model import DescriptorModel
from lexsieve.server.batching import Batcher
from lexsieve.server.replies import Problem, json_reply

MOST_DOCUMENTS, MOST_SUGGESTIONS = 32, 1000
FORM = "application/x-www-form-urlencoded"


class Options(BaseModel):
    limit: int = Field(10, ge=0, description="The most suggestions for a document.")
    threshold: float = Field(0, ge=0, le=1, description="The lowest score to give.")
    language: str | None = Field(None, description="The language of the labels.")


class SuggestForm(Options):
    text: str
    metadata_title: str = Field("", description="The document's title.")


class AnnifDocument(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = Field({}, description="Of these, `title` is read.")


class Batch(BaseModel):
    documents: list[AnnifDocument] = Field(max_length=MOST_DOCUMENTS)


class Suggestion(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float
    evidence: list[str] = Field(description="The phrases of the text that raised the score.")
    similar: list[str] = Field(description="The ids of similar training documents that have it.")


class Suggestions(BaseModel):
    results: list[Suggestion]


class DocumentSuggestions(Suggestions):
    document_id: str | None


def annif_routes(models: Mapping[str, DescriptorModel], batcher: Batcher) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Annif's API"])
    projects = {name: _project(name, model) for name, model in models.items()}

    def check_exists(project_id: str) -> None:
        if project_id not in models:
            raise Problem(404, f"Project '{project_id}' not found", "Project not found")

    async def suggestions(
        project_id: str, documents: Sequence[Document], options: Options
    ) -> list[Any]:
        check_exists(project_id)
        model, language = models[project_id], options.language or None
        if language and language not in model.vocabulary.languages:
            raise Problem(400, f'language "{language}" not supported by vocabulary')
        top = min(options.limit, MOST_SUGGESTIONS)
        if not top:
            return [[] for _ in documents]
        work = partial(suggested, model, top, language)
        found = await batcher.run((project_id, top, language), work, documents)
        return [[each for each in own if each["score"] >= options.threshold] for own in found]

    form = {
        "requestBody": {
            "required": True,
            "content": {FORM: {"schema": SuggestForm.model_json_schema()}},
        }
    }

    @router.post("/projects/{project_id}/suggest", response_model=Suggestions, openapi_extra=form)
    async def suggest(project_id: str, request: Request) -> Response:
        """Suggest descriptors for a text."""
        if not request.headers.get("content-type", FORM).startswith(FORM):
            raise Problem(415, f"Send the text as {FORM}, or use suggest-batch for JSON.")
        pairs = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
        given = SuggestForm.model_validate(dict(pairs))
        (results,) = await suggestions(
            project_id, [_document(given.text, given.metadata_title)], given
        )
        return json_reply({"results": results})

    @router.post("/projects/{project_id}/suggest-batch", response_model=list[DocumentSuggestions])
    async def suggest_batch(
        project_id: str, batch: Batch, options: Annotated[Options, Query()]
    ) -> Response:
        """Suggest descriptors for up to 32 texts."""
        documents = [_document(each.text, each.metadata.get("title")) for each in batch.documents]
        pairs = zip(await suggestions(project_id, documents, options), batch.documents, strict=True)
        return json_reply(
            [{"results": own, "document_id": each.document_id} for own, each in pairs]
        )

    @router.get("/")
    async def information() -> dict[str, str]:
        return {"title": "Annif REST API, served by lexsieve", "version": __version__}

    @router.get("/vocabs")
    async def list_vocabularies() -> dict[str, Any]:
        return {"vocabs": [project["vocab"] for project in projects.values()]}

    @router.get("/projects")
    async def list_projects() -> dict[str, Any]:
        return {"projects": list(projects.values())}

    @router.get("/projects/{project_id}")
    async def show_project(project_id: str) -> dict[str, Any]:
        check_exists(project_id)
        return projects[project_id]

    @router.post("/projects/{project_id}/learn", include_in_schema=False)
    async def learn(project_id: str) -> None:
        check_exists(project_id)
        detail = f"Not supported project '{project_id}': Learning not supported by backend"
        raise Problem(503, detail, "Service unavailable")

    @router.post("/detect-language", include_in_schema=False)
    async def detect_language() -> None:
        raise Problem(400, "Detecting a language is not supported.")

    return router


def suggested(
    model: DescriptorModel, top: int, language: str | None, documents: list[Document]
) -> list[Any]:
    """Give each document's best descriptors, under the names that Annif has for their fields."""
    policy = model.policy(top, language=language)
    shards = (tag_shard(model.manifest.tagger, shard) for shard in sharded(map(cleaned, documents)))
    fields = "uri", "label", "score", "evidence", "similar", "notation"
    return [
        [dict(zip(fields, each, strict=True)) for each in own]
        for shard in shards
        for own in assign_shard(model, policy, shard)
    ]


def _document(text: str, title: str | None) -> Document:
    return Document("", {"title": title, "text": text} if title else {"text": text})


def _project(name: str, model: DescriptorModel) -> dict[str, Any]:
    vocabulary = model.vocabulary
    saved = (model.folder / MANIFEST).stat().st_mtime if model.folder else None
    return {
        "project_id": name,
        "name": name,
        "language": vocabulary.language,
        "backend": {"backend_id": f"lexsieve-{model.manifest.model}"},
        "vocab": {
            "vocab_id": name,
            "languages": vocabulary.languages,
            "size": len(vocabulary.live),
            "loaded": True,
        },
        "vocab_language": vocabulary.language,
        "is_trained": True,
        "modification_time": datetime.fromtimestamp(saved, UTC).isoformat() if saved else None,
        "metadata_fields": ["title"],
    }
