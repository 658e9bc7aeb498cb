import pytest

import lexsieve
from lexsieve import Document, LexsieveError
from reading import read, zipped
from support import jsonl


def test_linked_folders_are_read_once_and_loops_end(here, caplog):
    here.write("docs/own/a.txt", "Oak")
    here.write("elsewhere/b.txt", "Elm")
    links = {
        "docs/linked": "elsewhere",
        "docs/alias": "docs/own",
        "docs/own/up": ".",
        "elsewhere/back": "docs",
        "docs/broken": "nothing",
    }
    for link, target in links.items():
        (here / link).symlink_to(here / target)
    here.write("outside.txt", "Ash")
    assert read(here / "docs") == [("linked/b", "Elm"), ("own/a", "Oak")]
    assert "broken, which leads nowhere" in caplog.text


def test_lexsieves_own_files_are_not_documents_and_hide_none(here):
    here.write("docs/a.txt", "The oak is a tree.")
    here.write("docs/study/lexsieve.json", "{}")
    here.write("docs/study/report.md", "A report")
    here.write("docs/stopped/.lexsieve-lock", "")
    here.write("docs/stopped/shards/1.text.npz", "Half of a store")
    for _ in range(2):
        assert list(lexsieve.tag(here / "docs", here / "docs/store", workers=1).ids()) == ["a"]


def test_an_output_folder_is_no_folder_of_documents(here):
    archive = here.write("out.zip", zipped({"out/lexsieve.json": "{}", "out/report.md": "Oak"}))
    with pytest.raises(LexsieveError, match="lexsieve wrote to this folder"):
        read(archive)


def test_a_pattern_that_leaves_nothing_out_is_named(here, caplog):
    here.write("docs/a.txt", "Oak")
    here.write("docs/Old/b.txt", "Elm")
    assert read(here / "docs", leave_out=["old/", "draft*"]) == [("a", "Oak")]
    assert "--leave-out 'draft*' matches no file" in caplog.text


def test_a_products_name_and_description(here, caplog):
    table = (
        "product_id\tproduct_name\tproduct_class\tproduct_description\np1\tdesk\tDesks\tof oak\n"
    )
    assert read(here.write("product.csv", table)) == [("p1", "desk of oak")]
    assert not caplog.text


def test_a_document_without_text_is_named(here, caplog):
    read(here.write("docs", "sku,title,price\na,Desk,3\nTotal,,3\n"))
    assert "1 document(s) have no text, such as 'Total'" in caplog.text


def test_text_that_is_left_unread_is_named(here, caplog):
    row = {"id": "a", "title": "Desk", "care": "Wipe it with oil", "added": "3 May 2020 10:00"}
    path = here.write("docs", jsonl(row))
    assert read(path, text_fields=["title"]) == [("a", "Desk")]
    assert not caplog.text
    assert read(path) == [("a", "Desk")]
    assert "'care' was not read. To include that text, give --text-fields title,care" in caplog.text


@pytest.mark.parametrize(
    "header",
    [
        "id,query,product_id,product_title,label",
        "example_id,query,product_id,product_title,esci_label",
        "id,search_term,product_uid,product_title,relevance",
    ],
)
def test_a_table_of_documents_queries_and_grades(here, caplog, header):
    rows = ["1,big old desk,p1,Oak table,2", "2,big old desk,p2,Lamp,0", "3,light,p2,Lamp,2"]
    table = here.write("judged.csv", "\n".join([header, *rows]))
    assert read(table) == [("p1", "Oak table"), ("p2", "Lamp")]
    assert "--text-fields" not in caplog.text


@pytest.mark.parametrize("header", ["sku\tblurb", "query\titem\tlabel", "code,description"])
def test_a_header_never_becomes_a_document(here, header):
    with pytest.raises(LexsieveError, match="--id-field and --text-fields"):
        read(here.write("docs", f"{header}\n{header.upper()}1\n"))


@pytest.mark.parametrize("content", [jsonl({"id": "a", "text": "Oak"}), "id,text\na,Oak", "a\tOak"])
@pytest.mark.parametrize("option", ["id_field", "descriptor_field", "descriptor_delimiter"])
def test_an_option_that_matches_nothing_is_refused(here, content, option):
    with pytest.raises(LexsieveError, match="--" + option.replace("_", "-")):
        read(here.write("docs", content), **{option: "nothing"})


def test_options_with_documents_that_are_objects(caplog):
    documents = [Document("a", {"title": "Oak", "text": "Elm"})]
    assert read(documents, text_fields=["text"], id_field="sku") == [("a", "Elm")]
    assert "--id-field has no effect" in caplog.text
