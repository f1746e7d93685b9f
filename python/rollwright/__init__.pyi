from ._characters.actions import (
    Action as Action,
    Bound as Bound,
    Outputs as Outputs,
    Scenario as Scenario,
    action as action,
    scenario as scenario,
)
from ._characters.character import Character as Character, Settings as Settings
from ._characters.explain import AppliedModifier as AppliedModifier, Explanation as Explanation
from ._characters.fields import (
    Amount as Amount,
    DiceText as DiceText,
    FormulaText as FormulaText,
    choice as choice,
    keyed_by as keyed_by,
    one_of as one_of,
    pool as pool,
    stat as stat,
    status as status,
)
from ._characters.members import (
    EffectSlot as EffectSlot,
    creation_rule as creation_rule,
    derived as derived,
    effect as effect,
    limit as limit,
)
from ._characters.modifiers import (
    Effect as Effect,
    Item as Item,
    Modifier as Modifier,
    add as add,
    cap as cap,
    floor as floor,
    multiply as multiply,
    set_to as set_to,
)
from ._characters.record import Record as Record
from ._characters.rolled import ActionRoll as ActionRoll
from ._core import Generator as Generator, Limits as Limits, Roll as Roll, roll as roll
from ._display.plots import plot as plot
from ._errors import (
    CharacterError as CharacterError,
    FacesError as FacesError,
    FileError as FileError,
    LimitError as LimitError,
    NotationError as NotationError,
    PluginError as PluginError,
    RefusedError as RefusedError,
    RollwrightError as RollwrightError,
    RuleError as RuleError,
    UnknownNameError as UnknownNameError,
    UsageError as UsageError,
)
from ._fights import (
    Turn as Turn,
    battle as battle,
    duel as duel,
    repeat_until as repeat_until,
    sequence as sequence,
)
from ._files.loading import load as load
from ._files.roster import load_roster as load_roster
from ._files.saving import save as save
from ._files.schema import json_schema as json_schema
from ._names import fold_name as fold_name, match_name as match_name
from ._odds import Distribution as Distribution, Odds as Odds, odds as odds
from ._plugins.assembly import replaces as replaces
from ._plugins.discovery import (
    installed_plugins as installed_plugins,
    ruleset as ruleset,
    rulesets as rulesets,
)
from ._plugins.hooks import API_VERSION as API_VERSION, Members as Members, hookimpl as hookimpl
from ._plugins.ruleset import Example as Example, Ruleset as Ruleset, Ruling as Ruling
from ._rules.flow import (
    Loop as Loop,
    Variable as Variable,
    note as note,
    repeat as repeat,
    require as require,
    when as when,
)
from ._rules.logic import (
    all_of as all_of,
    any_of as any_of,
    choose as choose,
    clamp as clamp,
    max as max,
    min as min,
    not_ as not_,
)
from ._rules.roller import Dice as Dice, Roller as Roller, allowed as allowed, die as die, formula as formula
from ._rules.tables import Table as Table
from ._studies import (
    Build as Build,
    Optimum as Optimum,
    Population as Population,
    Sweep as Sweep,
    optimize as optimize,
    population as population,
    sweep as sweep,
)
from ._trials import (
    Comparison as Comparison,
    Estimate as Estimate,
    NamedArray as NamedArray,
    Samples as Samples,
    Summaries as Summaries,
    Summary as Summary,
    compare as compare,
    sample as sample,
    simulate as simulate,
)
