"""Public names that are drawn at random, and so say nothing of a person."""

import secrets
from collections.abc import Container
from itertools import count

_ADJECTIVES = """
    agile arctic azure bold brave breezy bright brisk calm cheery clever cobalt cosmic crafty
    daring deft eager electric fearless fleet frosty gallant gentle golden hardy jolly keen lively
    lucky lunar merry mighty nimble noble patient plucky polar quick quiet rapid silver solar
    steady stormy swift valiant velvet witty
"""
_ANIMALS = """
    albatross badger bison bittern caribou cheetah condor coyote curlew dolphin egret falcon gazelle
    gecko gibbon heron ibex ibis jackdaw jaguar kestrel koala lemur lynx magpie marmot meerkat
    mongoose narwhal ocelot okapi osprey otter panda pelican penguin puffin quokka raccoon
    sandpiper starling tapir toucan walrus wombat wren yak zebra
"""


def new_alias(taken: Container[str]) -> str:
    """`taken` holds names in lower case."""
    for attempt in count():
        alias = f"{secrets.choice(_ADJECTIVES.split())}-{secrets.choice(_ANIMALS.split())}"
        if attempt > 10:
            alias += f"-{secrets.randbelow(attempt * 10)}"
        if alias not in taken:
            break
    return alias
