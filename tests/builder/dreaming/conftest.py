import pytest

from tests.planting import finish, plant

SUBJECTS = {
    "baking": {
        "Sourdough": "Sourdough bread rises overnight when the dough is cold.",
        "Rye flour": "Rye flour makes a sticky dough and a dense bread.",
        "Baguette": "A baguette is bread that needs steam and a wet dough.",
        "Zopf": "Zopf is a braided bread with butter in the dough.",
    },
    "stars": {
        "Telescope": "The telescope shows the planets best under a dark sky.",
        "Saturn": "Saturn is the planet whose rings a telescope shows in the night sky.",
        "Nebula": "A nebula needs a dark sky and a wide telescope.",
        "Comet": "The comet crosses the sky and is faint without a telescope.",
    },
}


@pytest.fixture
def grown(vault):
    """Two subjects of four notes each. Three members speak of Sourdough, on six days."""
    for hour, (channel, notes) in enumerate(SUBJECTS.items()):
        for day, (title, text) in enumerate(notes.items(), 1):
            plant(vault, title, text, ["Aiko", "Ben"][hour], f"2025-03-0{day}T0{hour}:00", channel)
    for day, author in enumerate(["Ben", "Chloe", "Aiko", "Ben", "Chloe"], 5):
        text = f"Sourdough bread number {day} had a good crust from a wet dough."
        plant(vault, "Sourdough", text, author, f"2025-03-0{day}T09:00", "baking")
    finish(vault, lambda conversation: f"Talk of {conversation.messages[0].text.split()[0]}")
    return vault
