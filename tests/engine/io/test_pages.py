"""The template of a page."""

from html.parser import HTMLParser

from beamroom.io import pages

TEXT = "<script>alert('$title')</script> & $$ ${blocks}"


class Contents(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags = set()
        self.texts = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def test_text_stays_text_wherever_it_goes():
    blocks = [
        pages.heading_html(TEXT),
        pages.subheading_html(TEXT),
        pages.paragraph_html(TEXT),
        pages.list_html([TEXT]),
        pages.folded_html(TEXT, TEXT),
        pages.table_html([[TEXT], [TEXT]], chosen=0),
    ]
    contents = Contents(pages.page(TEXT, blocks, TEXT))
    assert "script" not in contents.tags
    assert contents.texts.count(TEXT) == 11  # 8 in the blocks, the title twice, and the footer
