"""Finding the passages of a document, or of a folder of them, that answer a question."""

import os

from pydantic import Field

from sayso.guard import Context, Params, Result, Tool
from sayso.guard.outcomes import plural
from sayso.tools._problem import Problem, telling_problems


class DocumentQuestion(Params):
    question: str = Field(
        min_length=1, max_length=2000, description="What to find. Words that the document would use work best."
    )
    path: str | None = Field(None, description="A document or a folder. Unset: the document that the question names.")
    page: int | None = Field(None, ge=1, le=10**6, description="Give this page instead of searching.")
    top: int = Field(6, ge=1, le=30, description="How many passages to return.")


@telling_problems
def document_qa(params: DocumentQuestion, context: Context) -> Result:
    from sayso.tools.document_qa.answering import answer
    from sayso.tools.document_qa.choosing import choose
    from sayso.tools.document_qa.shelf import shelved

    paths, terms = choose(params.path, params.question, context)
    with shelved(paths, context) as shelf:
        unreadable = [Problem(each.problem, name=os.path.basename(each.path)) for each in shelf if each.problem]
        if not (documents := [each for each in shelf if not each.problem]):
            raise unreadable[0]
        quotes, matched = answer(documents, terms, params.page, params.top)
    remarks = [] if matched else ["No passage has the words of the question, so these are a sample."]
    remarks += [
        f"{os.path.basename(document.path)} has {plural(document.blank_pages, 'page')} with no text, perhaps scanned."
        for document in documents
        if document.blank_pages
    ]
    remarks += [f"Not read: {problem}" for problem in unreadable]
    sources = "; ".join(dict.fromkeys(quote.source for quote in quotes))
    return Result(
        f"Found {plural(len(quotes), 'passage')}: {sources}.",
        {"matched": matched, "remarks": remarks, "passages": [quote.record() for quote in quotes]},
        "\n\n".join([*(f"[{quote.source}]\n{quote.passage.text}" for quote in quotes), *remarks]),
    )


tool = Tool(
    "document_qa",
    "Find what a PDF, DOCX, Markdown, HTML or text document says about a question. Cites file and page.",
    DocumentQuestion,
    document_qa,
    untrusted=True,
    private=True,
)
