"""Seeded random games of each stock system, with two fighters, "a" and "b", and options of every kind."""

from random import Random

import tiltyard
from tiltyard.games.game import build

REROLLS = ["none", "ones", "failed", "non_critical"]
KINDS = ["", "fire", "cold"]
FLAG = [True, False]


def random_game(system, seed):
    rng = Random(f"{system} {seed}")

    def some(chance=0.4, **choices):
        """Some of these fields, each with one of its choices."""
        return {name.rstrip("_"): rng.choice(each) for name, each in choices.items() if rng.random() < chance}

    options, weapon, armor, fighter = globals()[system](some)
    options |= rng.choice([{}, {}, {}, {"range": 2.5}, *[{"closing": True, "range": rng.randint(3, 14)}] * 2])
    if options.get("closing") and rng.random() < 0.3:
        options["range"] += 0.5
    data = {
        "format": 1,
        "system": "hitpoints" if system == "actions" else system,
        "options": options,
        "weapons": {"x": weapon(), "y": weapon()},
    }
    data |= (
        {"armor": {"p": armor(), "q": armor() | ({"underlayer": True} if system in SUITS else {})}}
        if armor
        else {}
    )
    data["fighters"] = {
        name: some(0.85, weapon=[own]) | fighter(other) for name, own, other in ("axy", "byx")
    }
    for row in data["fighters"].values():
        if "weapon" not in row:
            row.pop("other_weapons", None)
    return build(data, f"{system} {seed}")


def figures(game, a="a", b="b"):
    attack = tiltyard.attack(game, a, b, tactics="plain", exact=True)
    plain, best = (tiltyard.duel(game, a, b, tactics=each, exact=True) for each in ("plain", "best"))
    return [attack.out, attack.landed, attack.mean_lost, plain.score, plain.rounds.mean or 0, best.score]


SUITS = ("stagger", "bruise")
WORN = ["p", ["p", "q"], {"torso": ["p", "q"], "head": "q"}, {"everywhere": "p", "head": []}]


def pool(some):
    classes = ["light", "medium", "heavy"]
    cards = [
        {},
        {"killed": 1, "stunned": 2},
        {"bleeding": 1, "extra_damage": 1},
        {"funny_bone": 2, "knockdown": 1},
        {"unbalance": 1, "crippled": 1},
    ]
    options = (
        {"least_wounds": 1}
        | some(0.7, effect_tens=[0, 1, 2], effect_cards=cards)
        | some(
            soak_from=["dice"],
            piercing=["wounds_on"],
            majority_of=["wounds"],
            critical_tens=[1, 2],
            good_hit=[[], [1], [0, 2, 2]],
            deck=[[1, 1], [1, 0, 2, 1]],
            pass_mark=[1, 4],
            parry_chance=[0, 1, 0.3, "1/3"],
            critical_cards=cards,
            class_move=[{"light": 1}],
            hurt_share=[0, 0.5],
            hurt_penalty=[2],
            prone_penalty=[2],
            limb_penalty=[2],
            wake_penalty=[2],
            heavy_dodge_penalty=[2],
            loses_dodge_ties=[[], ["light"]],
            big_blow_share=["1/4", 1],
            bleeding_wounds=[0, 2],
            extra_damage=[2],
            piercing_share=["1/3"],
            least_dice=[0, 2],
            rest_wounds=[0, 2],
            piercing_step=[2],
            lowest_wounds_on=[5],
            highest_wounds_on=[6],
            unarmed_dice=[2],
            unarmored_wounds_on=[8],
        )
    )
    return (
        options,
        lambda: (
            some(0.95, dice=[2, 3, 4])
            | some(
                class_=classes,
                fixed=[-1, 1],
                wounds_on=[-1, 1],
                attack=[-1, 1],
                parry=[-1, 1],
                loses_parry_ties=FLAG,
                pierce=[True],
                armor_piercing=[True],
                ranged=[True],
                parries_up_to=classes,
                speed=[1],
                bare=FLAG,
            )
        ),
        lambda: some(0.6, class_=classes, soak=[1, 2], wounds_on=[5, 7], wounds_on_pierce=[4], move=[-1]),
        lambda _: (
            some(1, wounds=[2, 3, 4])
            | some(0.7, armor=["p", "q"])
            | some(
                combat=[-1, 1],
                physical=[-1, 1],
                bonus_dice=[-1, 1],
                move=[0, 4],
                focus=[1],
                start=[
                    {"prone": True},
                    {"stunned": True, "funny_bone": True},
                    {"left": 0, "unbalanced": True},
                    {"focus": 0},
                ],
            )
        ),
    )


def stagger(some):
    bodies = {
        "blob": {
            "faces": ["torso", "head", "eye stalk"],
            "effects": {"eye stalk": "disarmed"},
            "shares": {"head": "1/7"},
        },
        "humanoid": {
            "faces": ["head", "torso", "chink", "head"],
            "effects": {"torso": "crippled", "chink": "disoriented"},
        },
    }
    options = some(
        to_hit=["d20"],
        massive_margin=[2],
        recover_target=[3],
        skill_roll=["sum"],
        extra_sixes=[False],
        wound_clears_stagger=[True],
        prone_penalty=[1],
        yards_per_inch=[2, "2/3"],
        staggered_penalty=[1],
        full_track_penalty=[2],
        disoriented_penalty=[2],
        called_shot_d6=[0, 2],
        called_shot_d20=[2],
        untrained_roll=["1d4"],
        d20_roll=["2d10"],
        ranks_per_point=[1, 3],
        staggered_move=["1/3"],
        base_dodge=[3],
        base_defense=[8],
        base_track=[1],
        mook_track=[2],
        base_capacity=[2],
        load_moves=[[], [5, 2]],
        load_dodge=[[], [1, 0, 2, 2, 3, 3, 5]],
        unarmed=["1d6"],
        bodies=[bodies],
    ) | some(0.25, hit_locations=[False])
    worn = WORN if options.get("hit_locations", True) else WORN[:2]
    return (
        options,
        lambda: (
            some(1, damage=["1d6", "1d6+2", "2d4"])
            | some(strength=[0, 2], weight=["1/3", 1.5], bands=[{"2": "1d8", "6": "1d3"}], ranged=FLAG)
        ),
        lambda: some(
            0.6, soak=[1, 2], weight=[1, "5/2", 4], heavy=FLAG, simple_soak=[0, 1], simple_dodge=[1]
        ),
        lambda _: (
            some(0.7, martial=[1, 2, 3], armor=worn)
            | some(
                strength=[-1, 1],
                stamina=[-1, 1],
                savvy=[1],
                attack=[3],
                dexterity=[1],
                shield=[2],
                misc=[-1],
                mook=FLAG,
                load=[0.5, "7/3"],
                body=["blob" if "bodies" in options else "quadruped"],
                start=[{"wounds": 1}, {"disarmed": True}],
            )
        ),
    )


def bruise(some):
    options = some(
        harm=["hit_points"],
        two_handed=["1d6", "1d6+1"],
        tie=["bruise"],
        extra_margin=[2],
        rest_heals=[1],
        modifiers=[{"0": 0}, {"0": -1, "10": 1, "14": 2}],
        attack_roll=["3d6"],
        blow_deals=[0, 2],
        soaked_deals=[0, 2],
        base_defense=[7],
        base_bruises=[0, 2],
        base_wounds=[2],
        locations=[["head", "torso", "tail", "torso"]],
        vital=[{}, {"torso": 2}],
        two_handed_strength=[3],
        slash_dice=[0, 2],
        unarmed=["1d4"],
        joules_per_point=[12.5, 40],
    )
    protections = [{}, {"soak": 1}, {"soak": 2}, {"joules": 37.5}, {"thickness": 1.2, "grade": "low-carbon"}]
    return (
        options,
        lambda: (
            some(1, damage=["1d6-1", "1d6", "2d4+1"], kind=["pierce", "slash", "slash", "bludgeon"])
            | some(two_handed=[True], ranged=[True])
        ),
        lambda: (
            some(1, one=protections)["one"]
            | some(metal=[True], padding=[12.5, 20], bare=FLAG)
            | some(0.15, move=[-3])
        ),
        lambda _: (
            some(0.7, armor=WORN)
            | some(
                strength=[2, 14],
                constitution=[5, 13],
                agility=[6, 19],
                attack=[4],
                hit_points=[5],
                move=[0, 4],
                cover=[[1], [2, 4]],
                start=[{"wounds": 0}],
            )
        ),
    )


def other_models(some, weapon, **figures):
    def kind():
        return some(models=[2], falls_first=[True], weapon=[weapon], other_weapons=[[], [weapon]], **figures)

    return [[kind()], [kind(), kind()]]


def firepower(some):
    terrain = {"woods": {"cover": 2, "toughness": 1}, "ruins": {"concealed": True}}
    options = some(
        at_the_double_moves=[3],
        shoot_on_the_move=[False],
        long_shot=[True],
        best_save=[4],
        test_base=[3, 5],
        range_evasion=[2],
        concealed_evasion=[2],
        gone_to_ground_evasion=[2],
        exposed_evasion=[-2],
        at_the_double_cover=[-1],
        higher_cover=[2],
        lower_cover=[-2],
        long_shot_dice=["1d8"],
        long_shot_needs=[8],
        assault_base=[5],
        assault_best=[3],
        assault_worst=[6, 8],
        terrain=[terrain],
    )

    def weapon():
        shooting = some(1, firepower=[2, 4, 5]) | some(
            min_range=[2, 3.5], long_range=[0, 6], max_range=[0, 2.5, 8]
        )
        return some(1, one=[shooting, shooting, some(1, strength=[0, 1, 3])])["one"] | some(
            shots=[2], penetration=[2, 4]
        )

    return (
        options,
        weapon,
        None,
        lambda other: (
            some(0.8, models=[2, 3], skill=[2, 3], evasion=[1, 3])
            | some(
                armor=[1, 3],
                toughness=[1, 2],
                regeneration=[0, 1],
                terrain=["woods", "ruins"],
                move=[0, 4],
                height=[1],
                concealed=FLAG,
                gone_to_ground=FLAG,
                exposed=FLAG,
                at_the_double=FLAG,
                other_weapons=[[other]],
                start=[{"models": 1}],
                other_models=other_models(some, other, skill=[1], armor=[0, 4], toughness=[1, 3]),
            )
        ),
    )


def wargame(some):
    options = some(
        wound_table=["difference"],
        modifier_cap=[0, 2],
        save_cap=[0, 1],
        best_save=[4],
        cover_bonus=[2],
        cover_limit=[3, 4],
        minimum_damage=[0, 2],
        damage_spills=[True],
        run_bonus=["2", "1d3-2"],
        charge_roll=["1d4", "3"],
    )
    modifiers = {
        "hit_modifier": [-1, 2],
        "wound_modifier": [-2, 1],
        "reroll_hits": REROLLS,
        "reroll_wounds": REROLLS,
    }
    saves = {"save": [3, 5], "invulnerable": [4, 6]}
    return (
        options,
        lambda: (
            some(0.15, one=[{"mortal_wounds": "1d2"}, {"mortal_wounds": 1, "mortal_instead": True}]).get(
                "one", {}
            )
            | some(
                0.3,
                attacks=[2, "1d2"],
                skill=[3, 7],
                strength=[0, 2, 5, 8],
                wound_on=[3],
                ap=[-1, 2],
                damage=[2, "1d3"],
                range=[2.5, 6, 12],
                rapid_fire=[1],
                auto_hit=FLAG,
                critical_hit=[4, 7],
                critical_wound=[4, 7],
                extra_hits=[1, "1d2"],
                auto_wound=[True],
                no_save=[True],
                ignores_cover=[True],
                spills=[True],
                **modifiers,
            )
        ),
        lambda: some(**saves),
        lambda other: (
            some(0.6, models=[2], wounds=[2, 3], armor=["p"])
            | some(
                0.3,
                skill=[2, 5],
                melee_skill=[3],
                attacks=[2],
                toughness=[2, 3, 8],
                ignore_wounds=[5],
                save_modifier=[-1, 1],
                to_be_hit=[-1],
                to_be_wounded=[1],
                reroll_saves=REROLLS[:3],
                cover=[True],
                damage_reduction=[1],
                move=[0, 3],
                reduction_dice=["1d2-1"],
                other_weapons=[[other]],
                other_models=other_models(
                    some, other, wounds=[1, 2], skill=[2], toughness=[5], save=[2, 7], invulnerable=[5]
                ),
                **modifiers,
                **saves,
            )
        ),
    )


def hitpoints(some):
    options = some(
        1,
        attack_roll=["1d8", "2d4"],
        critical=["none", "double_dice", "multiply", "roll_again", "maximum", "extra_dice"],
    ) | some(
        0.3,
        roll_under=[True],
        defense_roll=["1d3"],
        ties=["miss"],
        always_hits=[2, 8],
        always_misses=[2, 7],
        later_attack_penalty=[2],
        critical_on=[6],
        critical_margin=[0, 3],
        confirm_criticals=[True],
        critical_multiplier=[3],
        critical_dice=["1d2"],
        minimum_damage=[1, 2],
        resisted_share=["1/3"],
        vulnerable_share=[1.5],
        rest_heals=[2],
    )
    multipliers = [1, 3] if options["critical"] == "roll_again" else [1.5, "1/2", 3]
    second = {"extra_damage": ["1d2", "1d3-2"], "extra_kind": KINDS, "ranged": [True]}
    lists = [["fire"], ["Cold"], ["fire", "cold"]]
    return (
        options,
        lambda: (
            some(1, damage=["1d4", "1d3+1", 2], kind=KINDS)
            | some(
                0.3,
                attack=[1],
                defense=[1],
                extra_attacks=[-1, 1],
                piercing=[1],
                critical_on=[5],
                critical_multiplier=multipliers,
                critical_dice=["1d3", 0],
                max_range=[2, 6.5],
                **second,
            )
        ),
        lambda: some(defense=[1], reduction=[1, "1d2"], attack=[-1], move=[-2]),
        lambda _: (
            some(1, hit_points=[4, 7], attack=[1, 6], defense=[2, 5], move=[0, 3, 5])
            | some(
                0.3,
                damage=["1d3"],
                damage_bonus=[-1, 1],
                damage_kind=KINDS,
                attacks=[2],
                attack_roll=["1d10"],
                advantage=[True],
                disadvantage=[True],
                reduction=[1],
                regeneration=[1],
                resists=lists,
                vulnerable=lists,
                immune=[["fire"], ["crits"]],
                armor=["p", "q"],
                start=[{"hit_points": 3}],
                **second,
            )
        ),
    )


def actions(some):
    """`hitpoints`, with actions, death saves, morale and rest dice."""
    options, weapon, armor, fighter = hitpoints(some)
    options |= some(save_roll=["1d6"], morale_roll=["1d8"], morale_at=[25], targeting=["random", "spread"])
    effects = ["stunned", "helpless", "advantage", "disadvantage", "exposed", "guarded"]

    def damage():
        second = some(0.4, extra_kind=KINDS) | {"extra_damage": "1d2"}
        return some(1, damage=["1d3", "1d2+1"]) | some(kind=KINDS) | some(one=[second]).get("one", {})

    def saved():
        return some(1, save=[4, 12]) | some(save_with=["dex", "con"], on_save=["none"])

    def effect():
        ending = some(one=[saved(), saved() | {"save_ends": True}], turns=[0, 2])
        return some(1, effect=effects) | ending.pop("one", {}) | ending

    def action(name):
        far = some(0.3, one=[{"ranged": True}, {"ranged": True, "max_range": 4}]).get("one", {})
        kinds = [
            some(auto_hit=[True], attack=[4], targets=[2], extra_damage=["1d2"]),
            damage() | far | some(attack=[5], auto_hit=[True], targets=[2], times=[2]),
            damage() | far | saved() | some(targets=[3], at=["side"]),
            damage() | effect() | some(attack=[5]),
            effect() | some(at=["foes", "self", "side", "allies"], targets=[2]),
            some(1, heals=["1d3", 2]) | some(at=["allies", "self", "foes"], targets=[2], effect=["guarded"]),
        ]
        riders = [damage(), damage() | saved(), effect(), damage() | effect() | {"times": 2}]
        timed = [each | some(0.6, timing=["bonus", "free", "with_above"]) for each in kinds]
        found = some(1, one=[*timed, *(each | {"timing": "rider"} for each in riders[:3])])["one"]
        if name == "first" and found.get("timing") == "with_above":
            del found["timing"]
        limits = [
            {},
            {},
            {"uses": 1},
            {"uses": 2, "per": "fight"},
            {"uses": 1, "per": "short_rest"},
            {"recharge": 5},
        ]
        whens = ["hurt", "hurt", "ally_stands", "ally_hurt", "ally_down", "alone"]
        return {"name": name} | found | some(1, one=limits)["one"] | some(0.2, when=whens, foes=[2])

    def listed():
        first, second = action("first"), action("second")
        third = some(1, one=[damage(), damage() | {"timing": "rider"}])["one"] | {
            "name": "third",
            "shares": "first",
        }
        if first.get("timing") == "rider" and second.get("timing") == "with_above":
            del second["timing"]
        return [[first], [first, second], [first, second, *[third] * ("uses" in first)]]

    def with_actions(other):
        resting = some(one=[{"rest_dice": 2, "rest_die": "1d3"}]).get("one", {})
        more = some(death_saves=[True], morale=[5, 8], save=[2], saves=[{"dex": 0}, {"con": 3}])
        lists = some(0.15, immune=[["stunned", "cold"]], resists=[["Fires"]], targeting=["weakest"])
        return fighter(other) | some(0.8, actions=listed()) | resting | more | lists

    return options, weapon, armor, with_actions
