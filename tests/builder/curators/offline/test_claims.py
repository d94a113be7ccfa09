"""In a long history of work, only claims are filed."""

import pytest

from builder.curators.offline import concepts
from tests.builder.curators.offline.test_offline_curator import chat, curate, facts, related

CLAIMS = {
    "BirdNET": "BirdNET splits each recording into segments of three seconds.",
    "Tin glaze": "Tin glaze turns opaque white because the oxide stays suspended in the glass.",
    "OpenRefine": "OpenRefineは表記ゆれをクラスタリングでまとめて修正できるツール",
    "AudioMoth": "AudioMothは単三電池3本で2週間録音できるので調査がすごく楽しい",
}
TALK = [
    "I restarted BirdNET on the second laptop and copied the 40 recordings over.",
    "The export script writes its tables beside the output of BirdNET in the shared folder.",
    "BirdNET is crunching the 40 marsh recordings right now on the second laptop.",
    "OpenRefineは今日の午後に2台目のノートPCで動かしてみます",
    "調査票の重複を消してからOpenRefineを再起動すると列の順番が戻る",
    "Odd glazes turn opaque white because the oxide stays suspended in the glass.",
]


@pytest.fixture(autouse=True)
def long_history(monkeypatch):
    monkeypatch.setattr(concepts, "CHOOSY_HISTORY", 0)
    monkeypatch.setattr(concepts, "SOCIAL_SHARE", 1)


def test_one_claim_makes_a_note_and_talk_around_it_adds_nothing(vault):
    chat(vault, [*CLAIMS.values(), *TALK])
    curate(vault)
    assert facts(vault) == {title: [claim] for title, claim in CLAIMS.items()}


def test_a_claim_leaves_behind_a_sequel_of_the_moment(vault):
    chat(vault, [f"{CLAIMS['BirdNET']} I will rerun the marsh recordings on the second laptop tomorrow."])
    curate(vault)
    assert facts(vault) == {"BirdNET": [CLAIMS["BirdNET"]]}


def test_a_name_made_from_another_relates_to_it(vault):
    plugin = "BirdNET-Pi runs BirdNET on a Raspberry Pi and logs each recording that holds a bird call."
    chat(vault, [CLAIMS["BirdNET"], plugin])
    curate(vault)
    assert related(vault, "BirdNET-Pi") == ["BirdNET"]
