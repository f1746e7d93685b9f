"""Each of the percentile game's 34 spells: its cost, its duration and what it does."""

from fractions import Fraction

import pytest

import rollwright as rw

make = rw.ruleset("percentile").character

COMMON = {
    "Blaze": (3, 3), "Dark": (1, 1), "Detect": (1, 1), "Demoralize": (2, 2), "Dispel Magic": (1, 3),
    "Dullard": (1, 3), "Enrage": (1, 1), "Extinguish": (2, 2), "Harden": (1, 3), "Heal": (1, 6),
    "Hinder": (1, 3), "Ironhand": (1, 3), "Light": (1, 1), "Mask": (1, 3), "Mend": (1, 3), "Rend": (1, 3),
    "Spark": (1, 1), "Strike": (1, 3), "Ward": (1, 6),
}  # fmt: skip
DIVINE = {
    "Absorption": 1, "Bind Spirit": 1, "Discorporation": 1, "Dismiss Magic": 2, "Divination": 1,
    "Divine Intervention": 1, "Excommunicate": 1, "Extension": 1, "Hinder Spirit": 1, "Multi-spell": 1,
    "Silvertongue": 2, "Spirit Block": 2, "Summon Spirit": 1, "Teach": 1, "Vision": 2,
}  # fmt: skip
HOUR = 3600
SWORD = {"skill": "1h_cutting_weapons", "damage": "1d8", "strike_rank": 2}

FOE = make(weapon=SWORD, skills={"1h_cutting_weapons": 40})
MAGE = FOE.replace(
    cult_rank="priest",
    common_spells={name: most for name, (_, most) in COMMON.items()},
    divine_spells=dict.fromkeys(DIVINE, 6),
    possessions=[{"name": "Lantern", "damage_taken": 25}, {"name": "Owl", "animal": True}],
)


def after(action, role="actor", faces=()):
    return rw.roll(action, faces=faces).after[role]


def cast_on(target, spell, points=None, **options):
    return after(MAGE.cast(spell, points, target, **options), "target")


@pytest.mark.parametrize("spell", COMMON)
def test_a_common_spell_costs_its_points_within_its_range(spell):
    least, most = COMMON[spell]
    assert after(MAGE.cast(spell)).magic_points == 10 - most
    assert after(MAGE.cast(spell, least)).magic_points == 10 - least
    for refused in (MAGE.cast(spell, least - 1), MAGE.cast(spell, most + 1), FOE.cast(spell)):
        with pytest.raises(rw.RefusedError):
            rw.roll(refused)


def test_casting_needs_the_level_and_the_magic_points_that_rest_restores():
    novice = make(common_spells={"heal": 2}, magic_points=1)
    with pytest.raises(rw.RefusedError, match="only to 2"):
        rw.roll(novice.cast("heal", 3))
    with pytest.raises(rw.RefusedError, match="magic points"):
        rw.roll(novice.cast("heal"))
    assert after(novice.rest()).magic_points == 10


@pytest.mark.parametrize("rank", ["initiate", "lord", "priest"])
@pytest.mark.parametrize("spell", DIVINE)
def test_a_divine_spell_is_used_up_unless_a_priest_can_reuse_it(spell, rank):
    caster = MAGE.replace(cult_rank=rank).with_effect("summon_spirit")
    target = FOE if spell in ("Excommunicate", "Hinder Spirit", "Summon Spirit") else None
    done = rw.roll(caster.cast(spell, DIVINE[spell], target), seed=1).after["actor"]
    kept = rank == "priest" and spell not in ("Divine Intervention", "Summon Spirit")
    assert sum(done.divine_spells.values()) == 6 * len(DIVINE) - (0 if kept else DIVINE[spell])
    assert done.magic_points == 10


def test_sacrifice_trades_power_for_a_spell_and_stacks():
    initiate = make(cult_rank="initiate", power=4)
    once = after(initiate.sacrifice("Hinder Spirit", 2))
    twice = after(once.sacrifice("hinder spirit"))
    assert (twice.power, twice.magic_points, twice.divine_spells) == (1, 1, {"hinder_spirit": 3})
    for refused in (twice.sacrifice("teach"), make().sacrifice("teach"), initiate.sacrifice("vision", 1)):
        with pytest.raises(rw.RefusedError):
            rw.roll(refused)


@pytest.mark.parametrize(
    ("spell", "seconds", "ends_with_combat"),
    [
        *((name, 900, True) for name in COMMON if name not in ("Dispel Magic", "Heal", "Mend", "Rend")),
        *((name, 900, True) for name in ("Absorption", "Discorporation", "Spirit Block", "Vision")),
        ("Silvertongue", 900, False),
        ("Teach", 7 * 24 * HOUR, False),
    ],
)
def test_durations(spell, seconds, ends_with_combat):
    caster = after(MAGE.cast(spell))
    assert after(caster.elapse(seconds=seconds - 1)).effect(spell).active
    assert not after(caster.elapse(seconds=seconds)).effects
    assert after(caster.end_combat()).effect(spell).active != ends_with_combat


def test_felling_the_opponent_ends_the_combat():
    swing = after(MAGE.cast("strike")).attack(FOE)
    assert after(swing, faces=[1, 100, 6]).effect("strike").active
    assert not after(swing, faces=[1, 100, 7]).effects


def test_blaze_replaces_the_weapons_dice():
    blazing = after(MAGE.replace(strength=15).cast("blaze"))
    assert rw.roll(blazing.attack(FOE), faces=[1, 100, 6, 5, 4, 2])["damage"] == 17
    with pytest.raises(rw.RefusedError, match="sword"):
        cast_on(make(), "blaze")


def test_demoralize_halves_attacks_only():
    cowed = cast_on(FOE, "demoralize")
    assert (cowed.attack_chance, cowed.brawl, cowed.parry_chance, cowed.climb) == (22, 12, 5, 40)


def test_enrage_raises_combat_skills_and_stops_parries():
    raging = cast_on(FOE, "enrage")
    assert (raging.attack_chance, raging.brawl, raging.climb) == (67, 37, 40)
    assert rw.roll(MAGE.attack(raging), faces=[1, 8])["damage"] == 8


def test_a_skill_is_multiplied_before_flat_bonuses():
    assert cast_on(cast_on(FOE, "strike"), "enrage").attack_chance == 67 + 15
    assert cast_on(cast_on(make(), "ironhand"), "demoralize").attack_chance == 12 + 15


@pytest.mark.parametrize(
    ("spell", "fighter", "chance", "damage"),
    [
        ("strike", FOE, 55, 5),
        ("hinder", FOE, 35, 1),
        ("ironhand", make(), 35, 5),
        ("ironhand", FOE, 45, 3),
    ],
)
def test_spells_on_chance_and_damage(spell, fighter, chance, damage):
    fighter = cast_on(fighter, spell, 2)
    assert rw.odds(fighter.attack(FOE))["hit"][True] == Fraction(chance, 100)
    assert rw.roll(fighter.skill_check(fighter.weapon.skill))["chance"] == chance
    assert rw.roll(fighter.attack(FOE), faces=[1, 100, 3])["damage"] == damage


def test_harden_is_armor_that_does_not_stack_and_rend_ignores_it():
    hard = cast_on(cast_on(FOE.replace(armor=1), "harden", 3), "harden", 1)
    assert rw.roll(MAGE.attack(hard), faces=[1, 100, 6])["damage"] == 2
    assert cast_on(hard, "rend").hp == 7


def test_heal_gives_what_was_lost():
    assert rw.roll(MAGE.cast("heal", target=FOE.replace(hp=6)))["healed"] == 4
    assert after(MAGE.replace(hp=1).cast("heal", 2)).hp == 3


def test_mask_moves_charisma_either_way():
    assert cast_on(FOE, "mask").charisma == 7
    assert cast_on(FOE, "mask", 2, flatter=True).communication_modifier == 1
    assert cast_on(make(charisma=2), "mask").charisma == 1


def test_mend_repairs_ten_a_point():
    assert after(MAGE.cast("mend", 2, on="lantern")).possessions[0].damage_taken == 5
    assert rw.roll(MAGE.cast("mend", on="lantern"))["repaired"] == 25
    assert cast_on(make(weapon={"damage_taken": 12}), "mend", 1).weapon.damage_taken == 2
    with pytest.raises(rw.RefusedError, match="animals"):
        rw.roll(MAGE.cast("mend", on="owl"))


def test_dullard_and_detect_report():
    results = [rw.roll(MAGE.cast("dullard", points, FOE))["result"] for points in (1, 2, 3)]
    assert results == ["distracted", "confused", "forgetful"]
    assert not rw.roll(MAGE.cast("detect", target=FOE))["detected"]
    assert rw.roll(MAGE.cast("detect", target=cast_on(FOE, "light")))["detected"]


def test_dispel_needs_more_points_and_dismiss_does_not():
    enchanted = cast_on(cast_on(cast_on(FOE, "strike", 2), "harden", 1), "ward", 6).with_effect("drunk")
    assert set(cast_on(enchanted, "dispel magic", 2).effects) == {"strike", "ward", "drunk"}
    assert set(cast_on(enchanted, "dismiss magic", on="weapon").effects) == {"harden", "ward", "drunk"}
    assert set(cast_on(enchanted, "dismiss magic").effects) == {"drunk"}


def test_ward_stops_harmful_spells_up_to_its_points():
    warded = cast_on(FOE.replace(hp=5), "ward", 2)
    stopped = rw.roll(MAGE.cast("rend", 2, warded))
    assert (stopped["success"], stopped["damage"], stopped.after["actor"].magic_points) == (False, 0, 8)
    assert (cast_on(warded, "rend", 3).hp, cast_on(warded, "heal", 1).hp) == (2, 6)
    assert rw.roll(MAGE.cast("dullard", 1, warded))["result"] == "unaffected"


def test_absorption_turns_spells_into_power_while_it_lasts():
    fed = cast_on(cast_on(after(MAGE.cast("absorption")), "rend"), "demoralize")
    assert (fed.hp, fed.power, fed.attack_chance) == (10, 15, 45)
    assert cast_on(fed, "hinder").attack_chance == 30
    spent = after(after(fed.rest()).end_combat())
    assert (spent.power, spent.magic_points) == (10, 10)
    assert after(spent.cast("absorption")).power == 10


def test_divination_takes_an_hour():
    ritual = rw.roll(after(MAGE.cast("silvertongue")).cast("divination", 2))
    assert ritual["questions"] == 2
    assert list(ritual.after["actor"].effects) == ["divination"]


def test_divine_intervention_is_ten_percent_a_point():
    assert rw.odds(MAGE.cast("divine intervention", 3))["success"][True] == Fraction(3, 10)


def test_excommunication_needs_the_gods_consent():
    assert cast_on(MAGE, "excommunicate", deserved=False).cult_rank == "priest"
    with pytest.raises(rw.RefusedError, match="initiate, lord or priest"):
        rw.roll(cast_on(MAGE, "excommunicate").cast("teach"))


@pytest.mark.parametrize(("points", "common", "divine"), [(1, 1, 0.25), (2, 6, 1), (3, 24, 6)])
def test_extension(points, common, divine):
    caster = after(MAGE.cast("extension", points))
    caster = after(after(caster.cast("harden")).cast("spirit block"))
    assert (caster.effect("harden").seconds, caster.effect("spirit_block").seconds) == (
        common * HOUR,
        divine * HOUR,
    )
    assert set(after(caster.end_combat()).effects) == (
        {"harden"} if points == 1 else {"harden", "spirit_block"}
    )


def test_multi_spell_combines_one_more_than_its_points():
    spells = {"Strike": 1, "rend": 2, "hinder": 1}
    volley = rw.roll(after(MAGE.cast("multi-spell", 2)).cast_together(spells, FOE, on_self=["strike"]))
    caster, foe = volley.after["actor"], volley.after["target"]
    assert (volley["rend_damage"], caster.magic_points, caster.attack_chance, foe.attack_chance) == (
        2,
        6,
        50,
        40,
    )
    for caster in (MAGE, after(MAGE.cast("multi-spell", 1))):
        with pytest.raises(rw.RefusedError, match="multi_spell"):
            rw.roll(caster.cast_together(spells, FOE))


def test_a_spirit_is_hindered_summoned_and_bound():
    spirit = cast_on(make(power=14), "hinder spirit")
    summoning = MAGE.cast("summon spirit", 1, spirit)
    assert rw.odds(summoning)["success"][True] == Fraction(1, 2)
    victor = after(summoning, faces=[50])
    bound = after(victor.cast("bind spirit", on="owl"))
    assert (bound.possessions[1].spirit_power, bound.possessions[1].familiar) == (14, True)
    assert not after(bound.cast("dismiss magic", on="owl")).possessions[1].magical
    for without_a_spirit in (after(summoning, faces=[51]), after(victor.elapse(seconds=HOUR)), bound):
        with pytest.raises(rw.RefusedError, match="summoned and beaten"):
            rw.roll(without_a_spirit.cast("bind spirit"))


def test_teach_passes_on_a_common_spell():
    assert after(after(MAGE.cast("teach")).teach_spell("Heal", FOE, 2), "target").common_spells == {"heal": 2}
    with pytest.raises(rw.RefusedError, match="needs teach"):
        rw.roll(MAGE.teach_spell("heal", FOE))


def test_vision_switches_once_a_round_within_its_range():
    seer = after(MAGE.cast("vision"))
    far = after(seer.switch_view(250))
    assert (far.viewpoint_feet, after(far.end_combat()).viewpoint_feet) == (250, 0)
    assert after(after(far.elapse(rounds=1)).switch_view()).viewpoint_feet == 0
    for refused in (far.switch_view(), seer.switch_view(251), MAGE.switch_view(1)):
        with pytest.raises(rw.RefusedError):
            rw.roll(refused)


def test_spells_cast_in_a_simulation_change_it():
    @rw.scenario
    def sharpen_and_swing(roll, mage, foe):
        roll(mage.cast("strike"))
        roll(mage.cast("enrage", target=foe))
        return roll(mage.attack(foe))

    swing = sharpen_and_swing(MAGE, FOE)
    assert rw.odds(swing)["damage"].mean == Fraction(60, 100) * Fraction(15, 2)
    assert rw.simulate(swing, 200_000, seed=1)["damage"].mean == pytest.approx(4.5, abs=0.05)


def test_a_spell_counts_in_a_duel():
    hardened = rw.duel(FOE.with_effect("harden", points=3), FOE)
    wins = rw.odds(hardened, exact=False)["winner"]["first"]
    assert wins == pytest.approx(rw.odds(rw.duel(FOE.replace(armor=3), FOE), exact=False)["winner"]["first"])
    assert rw.simulate(hardened, 50_000, seed=1)["winner"]["first"] == pytest.approx(wins, abs=0.01)


def test_a_spell_on_a_possession_stays_on_that_possession():
    lit = after(MAGE.cast("light", on="lantern"))
    assert [rw.roll(lit.cast("detect", on=thing))["detected"] for thing in ("lantern", "owl")] == [
        True,
        False,
    ]
    assert [rw.roll(lit.cast("dismiss magic", on=thing))["ended"] for thing in ("lantern", "owl")] == [1, 0]
    with pytest.raises(rw.RefusedError, match="strike cannot be cast on lantern"):
        rw.roll(MAGE.cast("strike", on="lantern"))


def test_a_nights_rest_outlasts_a_short_spell():
    assert after(after(MAGE.cast("harden")).rest()).effects == {}


def test_a_priest_in_a_battle_cannot_excommunicate_itself():
    def zealot(roll, turn):
        turn.take(turn.actor.cast("excommunicate", target=turn.allies[0]))

    priest = make(cult_rank="priest", power=16, divine_spells={"excommunicate": 5})
    fight = rw.battle([priest, priest], [make()], tactics={"first": zealot}, max_rounds=1)
    assert str(rw.roll(fight, seed=1)).count("uses cast") == 1
