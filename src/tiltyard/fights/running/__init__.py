"""Running a system's rules in Python: for every outcome in turn, or with dice that are rolled.

A turn is cut into *phases* (`rules.phases`), each of which sees only one fighter's condition, and passes a
*message* to the next. A `chain` links the phases of both fighters into rounds. Rules get their dice and
choices from a *referee*, and there are two: the `enumerator` finds every outcome with its chance, and the
`narrator` rolls for one and tells it.
"""
