import random

from pcagent.prompts.planner import Style

READER = Style(brief=True, pictures=False)


def test_a_small_reader_meets_each_word_after_a_space():
    assert READER.spaced('link "Oslo"\n"Bern" | Riga\n\nRome') == 'link " Oslo"\n " Bern" | Riga\n\n Rome'
    assert Style(brief=True).spaced('link "Oslo"\nRome') == 'link "Oslo"\nRome'


def test_whatever_it_is_taught_to_type_comes_back_unchanged():
    chance = random.Random(0)
    for _ in range(2000):
        text = "".join(chance.choices(['"', " ", "a", "é"], k=chance.randrange(8)))
        reply = f"Thought: {text}.\nAction: type text: {text}."
        assert READER.unspaced(READER.spaced(reply)) == reply
