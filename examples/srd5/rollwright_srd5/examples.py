"""Worked examples, which `rollwright plugin check srd5` replays."""

import rollwright as rw

from .creature import Creature

Game = rw.Ruleset[Creature]


def fighter(game: Game) -> Creature:
    return game.character(
        strength=15, dexterity=13, constitution=14, armor="chain mail", shield=True, skills=("athletics",)
    )


def wizard(game: Game) -> Creature:
    return game.character(character_class="wizard", level=3, dexterity=14, constitution=12, intelligence=15)


EXAMPLES = [
    rw.Example("A 1st-level fighter", fighter, {"max_hp": 12, "armor_class": 18, "proficiency_bonus": 2}),
    rw.Example("A 3rd-level wizard", wizard, {"max_hp": 17, "slots_1": 4, "slots_2": 2, "spell_save_dc": 12}),
    rw.Example(
        "Advantage takes the higher die",
        lambda game: fighter(game).check("athletics", dc=15, advantage=True),
        {"total": 15, "success": True},
        faces=[4, 11],
    ),
    rw.Example(
        "A critical hit doubles the dice but not the modifier",
        lambda game: fighter(game).attack(wizard(game)),
        {"critical": True, "damage": 10, "target.hp": 7},
        faces=[20, 3, 5],
    ),
    rw.Example(
        "Resistance rounds down, and temporary hit points go first",
        lambda game: fighter(game).replace(resistances=["fire"], temporary_hp=5).take_damage(15, "fire"),
        {"damage": 7, "actor.temporary_hp": 0, "actor.hp": 10},
    ),
    rw.Example(
        "Left-over damage that equals the hit point maximum kills",
        lambda game: fighter(game).replace(hp=6).take_damage(18, "slashing"),
        {"actor.dead": True},
    ),
    rw.Example(
        "A 1 is two failed death saves",
        lambda game: fighter(game).replace(hp=0).death_saves(),
        {"fate": "dead", "saves": 3},
        faces=[12, 1, 9],
    ),
    rw.Example(
        "A 2nd-level slot makes a fourth dart",
        lambda game: wizard(game).magic_missile(fighter(game), slot=2),
        {"damage": 11, "actor.slots_2": 1},
        faces=[1, 2, 3, 1],
    ),
]
