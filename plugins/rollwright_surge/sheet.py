"""The character sheet: attributes, hit points, menace, and how near death is."""

from contextlib import suppress
from typing import ClassVar, Self

from pydantic import Field, ValidationError, model_validator

import rollwright as rw
from rollwright_surge.species import Species

ATTRIBUTES = ("strength", "dexterity", "intelligence", "charisma", "luck", "guile", "survival")
HUMAN = Species.model_validate("human")


class SurgeSettings(rw.Settings):
    difficulty_ladder: tuple[int, ...] = Field(
        default=(5, 10, 15, 35, 50), min_length=1, description="The difficulties that death saves climb."
    )
    fatal_failures: int = Field(default=2, ge=1, description="How many failed death saves kill.")


class Sheet(rw.Character):
    settings: ClassVar[SurgeSettings] = SurgeSettings()

    level: int = rw.stat(1)
    species: Species = HUMAN

    strength: int = rw.stat(1, 20)
    dexterity: int = rw.stat(1, 20)
    intelligence: int = rw.stat(1, 20)
    charisma: int = rw.stat(1, 20)
    luck: int = rw.stat(1, 20)
    guile: int = rw.stat(1, 20)
    survival: int = rw.stat(1, 20)

    starting_max_hp: int = rw.stat(1, default=HUMAN.base_hp, doc="The species' base until it is rolled.")
    en_counter: int = rw.stat(0, doc="Points for challenging events completed with hp left.")
    hp: int = rw.pool("max_hp")
    damaged_last_round: bool = False

    armor_menace: int = rw.stat(0)
    weapons_equipped: int = rw.stat(0)
    equipment: tuple[rw.Item, ...] = Field(default=(), description="Anything that gives modifiers.")

    death_save_step: int = rw.pool(doc="Steps climbed on the difficulty ladder.")
    death_save_failures: int = rw.pool()

    @model_validator(mode="before")
    @classmethod
    def _unrolled_hp_is_the_species_base(cls, fields: object) -> object:
        if isinstance(fields, dict) and "species" in fields and "starting_max_hp" not in fields:
            # A bad species is reported as its own field, with any other problems.
            with suppress(ValidationError):
                species = Species.model_validate(fields["species"])
                return {**fields, "species": species, "starting_max_hp": species.base_hp}
        return fields

    def replace(self, **changes: object) -> Self:
        """Until starting hp is rolled, it follows a change of species."""
        changed = super().replace(**changes)
        unrolled = self.base("starting_max_hp") == changed.base("starting_max_hp") == self.species.base_hp
        if unrolled and "starting_max_hp" not in changes and changed.species.name != self.species.name:
            return super().replace(**changes, starting_max_hp=changed.species.base_hp)
        return changed

    @rw.derived
    def max_hp(self) -> int:
        """It grows with the En-Counter, and not with level."""
        return self.starting_max_hp + self.en_counter

    @rw.derived
    def recovery_points(self) -> int:
        """The hp regained in a round of combat after damage, or in an hour of sleep."""
        return self.species.recovery

    @rw.derived
    def menace(self) -> int:
        """It hinders stealth and persuasion, and helps intimidation."""
        return self.species.menace + self.armor_menace + self.weapons_equipped

    @rw.derived
    def speed(self) -> int:
        """Movement in one action."""
        return self.species.speed

    @rw.derived
    def initiative(self) -> int:
        """The higher acts first in a fight."""
        return self.dexterity

    @rw.derived
    def dying(self) -> bool:
        """Whether hp is 0."""
        return self.hp == 0

    @rw.derived
    def state(self) -> str:
        """Conscious, unconscious or dead, by the death saves failed."""
        alive = rw.choose(self.death_save_failures == 0, "conscious", "unconscious")
        return rw.choose(self.death_save_failures >= self.settings.fatal_failures, "dead", alive)

    @rw.derived
    def death_save_difficulty(self) -> int:
        """What the next death save must meet."""
        return rw.Table(self.settings.difficulty_ladder, start=0)[self.death_save_step]

    @rw.limit
    def death_saves_are_for_the_dying(self) -> None:
        """Only a character at 0 hp has passed or failed death saves."""
        rw.require(
            self.dying | (self.death_save_step + self.death_save_failures == 0),
            f"a character with death saves on record has 0 hp, not {self.hp}; heal() clears them",
        )

    @rw.creation_rule
    def hp_starts_from_the_species_base(self) -> None:
        """Starting hp is at least the species' base."""
        starting, base = self.base("starting_max_hp"), self.species.base_hp
        rw.require(starting >= base, f"starting_max_hp is {starting}, below the species' base of {base}")
