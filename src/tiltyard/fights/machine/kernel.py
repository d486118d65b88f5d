"""The interpreter that runs every program, and the instructions that it knows.

All values are integers in one array, `memory`, and an instruction's operands are addresses in it. A **list**
is an address that holds a length, followed by that many items. A **record** is a run of cells that belong to
one fighter or side, and a fighter is held as the address of its record.

`advance` runs until the fight needs an answer from outside: a roll, a choice, or a value from Python. The
caller reads how many `outcomes` there are, gives its `answer`, and calls `advance` again.
"""

from typing import Any, NamedTuple

import numpy as np

from tiltyard.fights.compiled import GAMMA, inlined, kernel, mix
from tiltyard.fights.transitions.index import Floats, Ints, Longs
from tiltyard.language.limits import MOST_VALUE

WIDTH = 5  # of an instruction: its operation, then the operands a, b, c and d
LIST_ROOM = 2_048  # items in any list
RANDOM_BITS = 53
GUIDES = 2  # entries of a guide table, for each outcome

# The first addresses of memory.
PC = 0  # where the next instruction begins in `code`
SEED, STREAM = 1, 2  # random numbers are a hash of these two
SAMPLING = 3  # set if `advance` rolls the dice itself
WATCHED = 4  # set if it stops at each NOTE
COUNTING = 5  # set if the figures of a report are wanted
FUEL = 6  # rounds of nested loops left in this turn
CAUSE = 7  # the outcome, the fault's number, or the hash of what Python is asked
STRIDE = 8  # from one fighter's record to the next
HEADER = 9

# Arithmetic and tests: a = b, or a = b OP c. Division rounds down.
MOVE, ADD, SUBTRACT, MULTIPLY, DIVIDE, MINIMUM, MAXIMUM, LESS, AT_MOST, EQUAL, UNEQUAL = range(11)
# Jumps to d: always; or if a OP b. CALL leaves the way back in a, and RETURN takes it.
JUMP, IF_LESS, IF_AT_MOST, IF_EQUAL, IF_UNEQUAL, CALL, RETURN = range(11, 18)
LOAD, STORE = 18, 19  # between a and the address b + c
WITHIN = 20  # a = b, but at least c and at most d
ITEM = 21  # a = item c of the list b
NEXT = 22  # if the list b has an item c: a = that item, c += 1, and jump to d
APPEND = 23  # to the list a, the value b
SEEK = 24  # begin the random stream of round a and fighter b
# Those that go through a list.
LOAD_LIST, STORE_LIST = 25, 26  # as LOAD and STORE
REMOVE, COPY = 27, 28  # from the list a, the first b; a = the list b
EXTEND = 29  # to the list a, the list at place b of the pool
SORT = 30  # the list a by the list of keys b, keeping the order of equals
SORT_DOWN = 31  # the list a, from the highest
GATHER = 32  # to the list a, the fighters of side b whose state is at most c
LEAST = 33  # a = the first fighter of the list b with the least field c, or 0
# Others.
ASK = 34  # a = what Python makes of the values whose addresses are in the list b
COUNT = 35  # add b to total a + c
BURN = 36  # use one unit of FUEL
# Those at which `advance` can stop, as it does at an ASK that is new. It gives the operation.
ROLL = 37  # a = an outcome of the dice at place b of the pool
PICK = 38  # a = an item of the list b, each as likely as the next
CHOOSE = 39  # a = the item of the list b that side c takes
SECRET = 40  # the same, and at the same time as the CHOOSE that follows
MARK = 41  # a position that the solver must have a node for, with the mark a
NOTE = 42  # something for a narrator
END = 43  # with the outcome a
FAULT = 44  # the fault numbered a

LOW, HIGH = 0, 1  # in a side's record: its fighters are LOW:HIGH. A fighter's own begins with its state
WIN, LOSE, DRAW, CUT_OFF = range(4)


class Machine(NamedTuple):
    """A program in mid-run.

    The pool holds lists that never change, and dice. Dice are a list of their outcomes, then for each the
    least random number that is past it, then a guide table (Chen and Asau) from slices of random numbers
    to the first outcome that each can give.
    """

    code: Ints
    memory: Longs
    memo: Longs  # a hash table of Python's answers: a question's hash, and then its answer
    pool: Longs
    totals: Floats  # the first is the weight that COUNT multiplies by


@inlined
def at(array: Any, index: Any) -> Any:
    """array[index], for an index that is never negative, without the check that Numba makes for one."""
    return array[np.uint64(index)]


@inlined
def random_bits(memory: Longs) -> Any:
    """The next random number of the machine's stream, below 2**RANDOM_BITS (counter-based SplitMix64)."""
    memory[STREAM] += 1
    bits = mix(np.uint64(memory[SEED]) + np.uint64(memory[STREAM]) * GAMMA)
    return np.int64(bits >> np.uint64(64 - RANDOM_BITS))


@inlined
def random_below(bits: Any, count: Any) -> Any:
    """Scale some random bits to a number from 0 to count - 1."""
    return (bits >> RANDOM_BITS - 40) * count >> 40


@inlined
def sampled(pool: Longs, dice: Any, bits: Any) -> Any:
    """Which outcome of some dice a random number gives. A higher number never gives an earlier one."""
    count = at(pool, dice)
    outcome = at(pool, dice + 1 + 2 * count + random_below(bits, GUIDES * count))
    while at(pool, dice + 1 + count + outcome) <= bits:
        outcome += 1
    return outcome


@inlined
def _sort(memory: Longs, items: Any, keys: Any) -> None:
    """Shellsort. Each item's place is added to its key, which keeps the order of equals."""
    count, gap = at(memory, items), 1
    for place in range(1, count + 1):
        memory[keys + place] = memory[keys + place] * 2 * LIST_ROOM + place
    while 3 * gap + 1 < count // 3:
        gap = 3 * gap + 1
    while gap:
        for place in range(gap + 1, count + 1):
            key, item, to = at(memory, keys + place), at(memory, items + place), place
            while to > gap and at(memory, keys + to - gap) > key:
                memory[keys + to], memory[items + to] = memory[keys + to - gap], memory[items + to - gap]
                to -= gap
            memory[keys + to], memory[items + to] = key, item
        gap //= 3


@inlined
def _sort_down(memory: Longs, items: Any) -> None:
    """Insertion sort, from the highest."""
    for place in range(items + 2, items + at(memory, items) + 1):
        item, to = at(memory, place), place
        while to > items + 1 and at(memory, to - 1) < item:
            memory[np.uint64(to)] = at(memory, to - 1)
            to -= 1
        memory[np.uint64(to)] = item


@inlined
def _remove(memory: Longs, items: Any, value: Any) -> None:
    found = 0
    for place in range(items + 1, items + at(memory, items) + 1):
        item = at(memory, place)
        memory[np.uint64(place - found)] = item
        found |= item == value
    memory[items] -= found


@inlined
def _copy(memory: Longs, to: Any, source: Any) -> bool:
    count = at(memory, source)
    if not 0 <= count <= LIST_ROOM:
        return False
    for place in range(count + 1):
        memory[np.uint64(to + place)] = at(memory, source + place)
    return True


@inlined
def _hash(memory: Longs, addresses: Any) -> Any:
    """Never 0, which marks an empty slot. Two questions share one with a chance of 1 in 2**63."""
    bits = np.uint64(addresses) * GAMMA
    for place in range(1, at(memory, addresses) + 1):
        bits = mix(bits ^ np.uint64(at(memory, at(memory, addresses + place))))
    return np.int64(bits >> np.uint64(1)) | 1


@inlined
def _operands(code: Ints, pc: Any) -> tuple[Any, Any, Any, Any]:
    one = np.uint64(1)
    a, b, c = pc + one, pc + one + one, pc + one + one + one
    return np.uint64(code[a]), np.uint64(code[b]), np.uint64(code[c]), np.uint64(code[c + one])


@kernel
def _run_simple(code: Ints, memory: Longs, pool: Longs, place: int) -> int:
    """Run the instructions that need no loop of their own, and give the place of the first that is not one.

    That includes one that fails. Kept apart from the rest, this loop's values stay in the processor's
    registers.
    """
    pc, last_address = np.uint64(place), np.uint64(len(memory) - LIST_ROOM - 2)
    while True:
        op, (a, b, c, d) = code[pc], _operands(code, pc)
        if op == MOVE:
            memory[a] = memory[b]
        elif op == ADD and abs(memory[b] + memory[c]) <= MOST_VALUE:
            memory[a] = memory[b] + memory[c]
        elif op == SUBTRACT and abs(memory[b] - memory[c]) <= MOST_VALUE:
            memory[a] = memory[b] - memory[c]
        elif op == MULTIPLY and abs(float(memory[b]) * float(memory[c])) <= MOST_VALUE:
            memory[a] = memory[b] * memory[c]
        elif op == DIVIDE and memory[c] != 0:
            memory[a] = memory[b] // memory[c]
        elif op == MINIMUM:
            memory[a] = min(memory[b], memory[c])
        elif op == MAXIMUM:
            memory[a] = max(memory[b], memory[c])
        elif op == WITHIN:
            memory[a] = min(max(memory[b], memory[c]), memory[d])
        elif op == LESS:
            memory[a] = memory[b] < memory[c]
        elif op == AT_MOST:
            memory[a] = memory[b] <= memory[c]
        elif op == EQUAL:
            memory[a] = memory[b] == memory[c]
        elif op == UNEQUAL:
            memory[a] = memory[b] != memory[c]
        elif op == JUMP:
            pc = d
            continue
        elif op == IF_LESS:
            if memory[a] < memory[b]:
                pc = d
                continue
        elif op == IF_AT_MOST:
            if memory[a] <= memory[b]:
                pc = d
                continue
        elif op == IF_EQUAL:
            if memory[a] == memory[b]:
                pc = d
                continue
        elif op == IF_UNEQUAL:
            if memory[a] != memory[b]:
                pc = d
                continue
        elif op == CALL:
            memory[a], pc = pc, d
            continue
        elif op == RETURN:
            pc = np.uint64(memory[a])
        elif op == LOAD and np.uint64(memory[b] + memory[c]) <= last_address:
            memory[a] = at(memory, memory[b] + memory[c])
        elif op == STORE and np.uint64(memory[b] + memory[c] - HEADER) <= last_address - np.uint64(HEADER):
            memory[np.uint64(memory[b] + memory[c])] = memory[a]
        elif op == ITEM and 0 <= memory[c] < memory[b]:
            memory[a] = at(memory, np.int64(b) + 1 + memory[c])
        elif op == NEXT:
            if memory[c] < memory[b]:
                memory[c] += 1
                memory[a], pc = at(memory, np.int64(b) + memory[c]), d
                continue
        elif op == APPEND and 0 <= memory[a] < LIST_ROOM:
            memory[a] += 1
            memory[a + np.uint64(memory[a])] = memory[b]
        elif op == SEEK:
            memory[STREAM] = (memory[a] << 36) + (memory[b] << 20)
        elif op == ROLL and memory[SAMPLING]:
            memory[a] = at(pool, memory[b] + 1 + sampled(pool, memory[b], random_bits(memory)))
        else:
            return np.int64(pc)  # type: ignore[return-value]
        pc += np.uint64(WIDTH)


@inlined
def _run_on_lists(memory: Longs, pool: Longs, op: Any, a: Any, b: Any, c: Any) -> bool:
    """Gives False if the list would be too long, or is nowhere."""
    if op == GATHER:
        side, length = memory[b], memory[a]
        for fighter in range(at(memory, side + LOW), at(memory, side + HIGH), memory[STRIDE]):
            memory[np.uint64(a + length + 1)] = fighter
            length += at(memory, fighter) <= memory[c]
        memory[a] = length
    elif op == LEAST:
        found, least = 0, 0
        for place in range(1, memory[b] + 1):
            value = at(memory, at(memory, b + place) + memory[c])
            is_less = (place == 1) | (value < least)
            found, least = at(memory, b + place) if is_less else found, value if is_less else least
        memory[a] = found
    elif op == COPY:
        return _copy(memory, a, b)
    elif op <= STORE_LIST:
        address = memory[b] + memory[c]
        to, source = (a, address) if op == LOAD_LIST else (address, a)
        return bool(HEADER <= address < len(memory) - LIST_ROOM - 1) and _copy(memory, to, source)
    elif op == EXTEND:
        source, length = memory[b], memory[a]
        if length + pool[source] > LIST_ROOM:
            return False
        for place in range(1, pool[source] + 1):
            memory[np.uint64(a + length + place)] = at(pool, source + place)
        memory[a] += pool[source]
    elif op == REMOVE:
        _remove(memory, a, memory[b])
    elif op == SORT:
        _sort(memory, a, b)
    else:
        _sort_down(memory, a)
    return True


@kernel
def advance(machine: Machine) -> int:
    """Run until an instruction needs an answer, and give its operation. `memory[PC]` is then its place.

    Operands are made by the assembler and are in bounds. Addresses that are worked out are checked, and
    memory ends with room for a list, so that one may begin at any address that passes. An instruction that
    fails gives FAULT.
    """
    code, memory, memo, pool, totals = machine
    pc = memory[PC]
    while True:
        pc = memory[PC] = _run_simple(code, memory, pool, pc)
        op, a, b, c = at(code, pc), np.int64(at(code, pc + 1)), np.int64(at(code, pc + 2)), at(code, pc + 3)
        if op == ASK:
            question = _hash(memory, b)
            slot = (question >> 8) & (len(memo) - 2)
            while at(memo, slot) != question and at(memo, slot):
                slot = (slot + 2) & (len(memo) - 2)
            if not at(memo, slot):
                memory[CAUSE] = question
                return ASK
            memory[np.uint64(a)] = at(memo, slot + 1)
        elif op == COUNT:
            totals[np.uint64(at(memory, a) + c)] += totals[0] * at(memory, b)
        elif LOAD_LIST <= op <= LEAST:
            if not _run_on_lists(memory, pool, op, a, b, c):
                return FAULT
        elif op == ROLL and pool[memory[b]] == 1:
            memory[a] = pool[memory[b] + 1]
        elif op == PICK and memory[b] > 0 and (memory[SAMPLING] or memory[b] == 1):
            memory[a] = at(memory, b + 1 + random_below(random_bits(memory), memory[b]))
        elif op == CHOOSE and memory[b] == 1:
            memory[a] = memory[b + 1]
        elif op == BURN and memory[FUEL] > 0:
            memory[FUEL] -= 1
        elif not ((op == MARK and memory[SAMPLING]) or (op == NOTE and not memory[WATCHED])):
            memory[CAUSE] = a
            return FAULT if op < ROLL or (PICK <= op <= SECRET and memory[b] < 1) else int(op)
        pc += WIDTH


@inlined
def outcomes(machine: Machine) -> Any:
    """How many ways the fight can go on from the instruction at which it stopped."""
    code, memory, pc = machine.code, machine.memory, machine.memory[PC]
    if code[pc] == ROLL:
        return machine.pool[memory[code[pc + 2]]]
    if code[pc] == MARK or code[pc] == NOTE:
        return np.int64(1)
    return memory[code[pc + 2]] * (memory[code[pc + WIDTH + 2]] if code[pc] == SECRET else 1)


@inlined
def answer(machine: Machine, outcome: Any) -> None:
    """Go on in one of those ways. In a secret choice, they count through the second side's options first."""
    code, memory, pc = machine.code, machine.memory, machine.memory[PC]
    if code[pc] == SECRET:
        options = memory[code[pc + WIDTH + 2]]
        memory[code[pc + 1]] = memory[code[pc + 2] + 1 + outcome // options]
        pc, outcome = pc + WIDTH, outcome % options
    if code[pc] == ROLL:
        memory[code[pc + 1]] = machine.pool[memory[code[pc + 2]] + 1 + outcome]
    elif code[pc] == PICK or code[pc] == CHOOSE:
        memory[code[pc + 1]] = memory[code[pc + 2] + 1 + outcome]
    memory[PC] = pc + WIDTH
