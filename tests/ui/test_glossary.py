import re

from gmm_ui.escaping import markdown_text
from gmm_ui.glossary import TERMS, explained


def marked(markdown):
    return re.findall(r'<span class="term"[^>]*>(.*?)</span>', markdown)


def test_each_term_is_marked_once_and_only_as_a_whole_word():
    text = "BIC and ICL, BIC again, a Q-Q plot, CUBIC, $Q$, the column “AIC”, and VEE."
    assert marked(explained(text)) == ["BIC", "ICL", "VEE"]
    assert "equal orientation" in explained("VEE")


def test_the_users_text_stays_in_code_spans_around_a_term():
    found = explained("<img src=x> BIC `<b>`", markdown_text)
    assert re.sub("<span.*</span>", "|", found) == "` <img src=x> ` | `` `<b>` ``"


def test_the_fit_page_explains_its_headline_and_its_table(visitor):
    visitor.open("fit", {"fit.tab": "candidates"})
    shown = "".join(element.value for element in (*visitor.app.markdown, *visitor.app.caption))
    assert {"BIC", "ICL", "AIC", "degenerate"} <= set(marked(shown))
    assert TERMS["BIC"].meaning[:30] in visitor.app.dataframe[0].proto.columns
