"""The rules of Echelon that the case files leave out."""

import pytest

import rollwright as rw
from rulesets.verbs import assert_verbs_agree

echelon = rw.ruleset("echelon")
person = echelon.character

SCOUT = {"name": "Scout", "stats": ["AGI", "Vitality"], "skills": ["lithe", "Investigation"]}
SKILLS = {
    "strength": "Contest Fitness Brawn",
    "agility": "Lithe Fleet Vigilance",
    "vitality": "Survival Immune Savvy",
    "intelligence": "Resolve Investigation History",
    "dexterity": "Deft Expertise Craft",
    "charisma": "Coordination Diplomacy Negotiation",
}


def after(action, faces=()):
    return rw.roll(action, faces=faces).after["actor"]


@pytest.mark.parametrize("stat", SKILLS)
def test_a_stat_sets_the_base_tier_of_its_three_skills_alone(stat):
    character = person(**{stat: 3})
    raised = [skill for skill in " ".join(SKILLS.values()).split() if character.tier(skill) == 3]
    assert raised == SKILLS[stat].split()


def test_each_tier_has_its_die():
    assert [person(agility=tier).die_size("AGI") for tier in range(1, 7)] == [6, 8, 10, 12, 20, 20]
    assert max(rw.odds(person(skills={"History": 4}).challenge("history", 0))["margin"]) == 12


@pytest.mark.parametrize(
    "skills", [{"brawn": 6}, {"lithe": 7}, {"deft": 0}, {"magic": 1}, {"deft": 2, "Deft": 3}]
)
def test_bad_skills_are_refused(skills):
    with pytest.raises(rw.CharacterError):
        person(skills=skills)


def test_a_challenge_takes_one_opposition():
    for arguments in ({}, {"difficulty": 3, "target": person()}, {"difficulty": 3, "target_skill": "lithe"}):
        with pytest.raises(rw.RefusedError):
            rw.roll(person().challenge("brawn", **arguments))


def test_a_target_rolls_the_same_skill_by_default_and_a_tie_fails():
    rolled = rw.roll(person().challenge("brawn", target=person(skills={"brawn": 4}), bonus=6), faces=[6, 12])
    assert (rolled["success"], rolled["margin"]) == (False, 0)


def test_bonuses_raise_both_pools():
    charm = rw.Item(name="Charm", modifiers=[rw.add("max_hp", 2)])
    hero = person(equipment=[charm]).with_effect("calm", rw.add("max_stress_threshold", 3))
    assert (hero.hp, hero.stress_threshold) == (5, 9)


@pytest.mark.parametrize(
    ("strength", "weapon_ratings", "armor_ratings"),
    [
        (1, [0, 0, 0], [0, 0, 0]),
        (2, [2, 0, 0], [2, 0, 0]),
        (3, [2, 2, 0], [2, 2, 0]),
        (4, [2, 2, 2], [2, 2, 2]),
        (5, [2, 2, 2], [3, 3, 3]),
    ],
)
def test_equipment_counts_only_with_competence(strength, weapon_ratings, armor_ratings):
    pieces = [{"kind": kind, "rating": 2} for kind in ("light", "medium", "heavy")]
    equipped = [person(strength=strength, weapon=piece, armor=piece) for piece in pieces]
    assert [each.weapon_rating for each in equipped] == weapon_ratings
    assert [each.armor_rating for each in equipped] == armor_ratings


def test_the_unarmoured_get_no_equipment_bonus():
    assert person(strength=5).armor_rating == 0
    assert person(strength=5, armor={"kind": "light", "equipped": False}).armor_rating == 0


def test_an_attack_uses_both_ratings():
    fighter = person(strength=2, weapon={"kind": "light", "rating": 3})
    guard = person(strength=5, vitality=3, armor={"kind": "heavy", "rating": 1})
    rolled = rw.roll(fighter.attack(guard), faces=[5, 2])
    assert (rolled["damage"], rolled.after["target"].hp) == (4, 3)


@pytest.mark.parametrize("pool", ["hp", "stress_threshold"])
def test_the_unconscious_can_rest_but_not_act(pool):
    fallen = person(**{pool: 0})
    for action in (fallen.attack(person()), fallen.challenge("brawn", 1), fallen.make_friends("Ada")):
        with pytest.raises(rw.RefusedError, match="unconscious"):
            rw.roll(action)
    assert not after(after(fallen.recover_hp(), [2]).recover_stress(), [1]).unconscious


def test_crafting_needs_a_tool_set_and_the_dexterity_for_it():
    tools = [{"name": "Smith's tools", "tier": 3}]
    rolled = rw.roll(person(dexterity=3, tool_sets=tools).craft("smith's tools", 7), faces=[10])
    assert (rolled["success"], rolled["margin"]) == (True, 3)
    with pytest.raises(rw.RefusedError, match="takes dexterity 3, not 2"):
        rw.roll(person(dexterity=2, skills={"craft": 5}, tool_sets=tools).craft("Smith's tools", 7))
    with pytest.raises(rw.UnknownNameError):
        person(dexterity=3, tool_sets=tools).craft("loom", 7)


def test_friends_are_made_once_a_session_and_the_score_builds():
    bard = after(person().make_friends("Old Innkeeper"), [50, 4])
    with pytest.raises(rw.RefusedError, match="once a session"):
        rw.roll(bard.make_friends("Smith"))
    bard = after(after(bard.new_session()).make_friends("old innkeeper"), [45, 1])
    assert bard.relationships == {"Old Innkeeper": 100}
    assert (bard.standing("Old Innkeeper"), bard.standing("Smith")) == ("ally", "neutral")


def test_a_hostile_npc_cannot_be_befriended_but_an_adversary_can():
    with pytest.raises(rw.RefusedError, match="Bandit is hostile"):
        rw.roll(person().make_friends("Bandit", hostile=True))
    outcast = person(relationships={"Guild": -100})
    assert outcast.standing("Guild") == "adversary"
    assert rw.roll(outcast.make_friends("Guild"), faces=[1, 1])["standing"] == "neutral"


def test_befriending_follows_a_charisma_challenge():
    assert rw.roll(person().befriend("Ada", 4), faces=[5, 30, 2])["score"] == 32
    assert rw.roll(person().befriend("Ada", 4, "CHA"), faces=[4, 30, 2])["score"] == -32
    with pytest.raises(rw.UnknownNameError):
        person().befriend("Ada", 4, "brawn")


def test_without_pooling_an_attempt_stands_alone():
    bard = rw.ruleset("echelon", pool_relationships=False).character(relationships={"Ada": 90})
    assert rw.roll(bard.make_friends("Ada"), faces=[20, 3])["score"] == 23
    assert rw.roll(bard.make_friends("Ada", succeeded=False), faces=[97, 3])["standing"] == "adversary"


def test_further_relationship_levels():
    rules = rw.ruleset("echelon", relationship_levels={-300: "nemesis", 200: "sworn"})
    scores = {-300: "nemesis", -299: "adversary", -99: "neutral", 199: "ally", 200: "sworn"}
    assert {
        score: rules.character(relationships={"Ada": score}).standing("Ada") for score in scores
    } == scores
    bard = rules.character(relationships={"Ada": 150})
    assert rw.roll(bard.make_friends("Ada"), faces=[49, 1])["standing"] == "sworn"


@pytest.mark.parametrize(
    "settings", [{"relationship_levels": {150: "pal"}}, {"tier_dice": [6, 8]}, {"friendship_bonus": "min"}]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(rw.UsageError):
        rw.ruleset("echelon", **settings)


def test_creation_lists_all_that_the_class_does_not_prescribe():
    assert person(character_class=SCOUT, level=9, agility=4, skills={"lithe": 5}).creation_problems() == []
    rogue = person(character_class=SCOUT, strength=2, agility=3, skills={"fleet": 4, "lithe": 2})
    assert [problem.split()[0] for problem in rogue.creation_problems()] == ["strength", "fleet", "lithe"]
    with pytest.raises(rw.RefusedError, match="strength"):
        rogue.end_creation()


def test_during_creation_a_rising_stat_lifts_its_skills():
    scout = person(character_class=SCOUT).train("Lithe").level_up("AGI")
    assert (scout.level, scout.agility, scout.tier("lithe"), scout.tier("fleet")) == (2, 2, 3, 2)
    for barred in ("strength", "fleet"):
        with pytest.raises(rw.RefusedError, match="not of the class"):
            scout.train(barred)


def test_after_creation_each_stat_and_skill_is_bought_alone():
    scout = person(character_class=SCOUT, agility=2).end_creation()
    assert len(scout.skills) == 18
    scout = after(scout.gain_experience(29)).train("agility").train("brawn")
    assert (scout.agility, scout.tier("lithe"), scout.tier("brawn"), scout.experience) == (3, 2, 2, 4)
    assert scout.creation_problems() == []
    with pytest.raises(rw.RefusedError, match="costs 10 experience, and 4 is left"):
        scout.train("strength")
    with pytest.raises(rw.RefusedError, match="already ended"):
        scout.end_creation()


def test_costs_are_a_setting():
    rules = rw.ruleset("echelon", stat_costs=[1, 2, 3, 4, 5], skill_costs=[7] * 5)
    veteran = rules.character(agility=5, experience=12, in_creation=False).train("agility")
    assert (veteran.tier("fleet"), veteran.experience, veteran.train("fleet").experience) == (5, 7, 0)


def test_training_stops_at_the_top_tier_and_ignores_modifiers():
    with pytest.raises(rw.RefusedError, match="top tier"):
        person(strength=5).train("brawn")
    boosted = person().with_effect("rage", rw.add("strength", 2)).train("strength").end_creation()
    assert (boosted.base("strength"), boosted.skills["brawn"]) == (2, 2)


def test_generated_characters_follow_their_class():
    heroes = [echelon.generate(seed=seed, character_class=SCOUT) for seed in range(20)]
    assert {hero.strength for hero in heroes} == {1}
    assert len({hero.agility for hero in heroes}) > 2
    assert echelon.generate(seed=1, **dict.fromkeys(SKILLS, 3)).creation_problems() == []


@pytest.mark.parametrize(
    "action",
    [
        lambda actor, other: actor.challenge("savvy", 4),
        lambda actor, other: actor.challenge("deft", target=other),
        lambda actor, other: actor.attack(other),
        lambda actor, other: actor.recover_hp(),
        lambda actor, other: actor.recover_stress(),
        lambda actor, other: actor.craft("loom", 3),
        lambda actor, other: actor.make_friends("Ada"),
        lambda actor, other: actor.befriend("Ada", 4),
        rw.duel,
    ],
)
def test_the_four_verbs_agree(action):
    actor = echelon.generate(seed=1, hp=2, stress_threshold=1, tool_sets=[{"name": "loom"}])
    assert_verbs_agree(action(actor, echelon.generate(seed=2)))
