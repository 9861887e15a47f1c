"""Both environments, as users of PettingZoo and Gymnasium drive them."""

import copy
import pickle
import random

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from support import GAMES

import arena
from arena.testing import position

checkers = pytest.importorskip("pettingzoo.test")
AGENTS = ["player_0", "player_1"]


def result_for(player, state):
    assert state.is_over and state.hand_number == 2
    totals = np.add(state.earlier_scores, state.scores)
    return np.sign(totals[player] - totals[1 - player])


def episode(env, **start):
    """A Gymnasium match in which the agent takes its first legal action: all that it is told."""
    seen, info = env.reset(**start)
    told, over = [(seen.tobytes(), 0)], False
    while not over:
        seen, reward, over, _, info = env.step(info["action_mask"].argmax())
        told.append((seen.tobytes(), reward))
    return told


@pytest.mark.filterwarnings("ignore:Action mask numpy array is all zeros")  # at a match's end
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES)
def test_the_libraries_own_checkers_pass(game):
    checkers.api_test(arena.rl.env(game))
    checkers.seed_test(lambda: arena.rl.env(game))
    checkers.render_test(lambda render_mode: arena.rl.env(game, render_mode=render_mode))
    check_env(arena.rl.gym(game, "greedy"))


@pytest.mark.parametrize("game", GAMES)
def test_an_aec_episode_is_a_whole_match(game):
    env, rng, twice_running = arena.rl.env(game), random.Random(1), 0
    for seed in range(12):
        env.reset(seed=seed)
        deal, moves, rewards = env.position.deal, [], {}
        for agent in env.agent_iter():
            seen, reward, over, _, _ = env.last()
            state, player = env.position, AGENTS.index(agent)
            assert env.observation_space(agent).contains(seen)
            assert (seen["observation"] == arena.rl.observe(state, player)).all()
            if over:
                rewards[player] = reward
                env.step(None)
                continue
            assert (reward, player) == (0, state.player)
            assert not env.observe(AGENTS[1 - player])["action_mask"].any()
            action = rng.choice(seen["action_mask"].nonzero()[0])
            moves.append(arena.rl.move(state, action))
            env.step(action)
            twice_running += env.agent_selection == agent and not env.position.is_over
        end = position(game, deal, moves)
        assert rewards == {player: result_for(player, end) for player in (0, 1)}
    assert twice_running


@pytest.mark.parametrize("game", GAMES)
def test_a_gym_episode_is_a_whole_match_from_either_seat(game):
    def opponent(state):
        assert state.player != env.seat
        moves.append(random.choice(state.legal_moves))
        movers.append("opponent")
        return moves[-1]

    env, rng, openers, closers = arena.rl.gym(game, opponent), random.Random(1), set(), set()
    for seed in range(12):
        moves, movers, reward, over = [], [], 0, False
        seen, info = env.reset(seed=seed)
        while not over:
            state = env.position
            assert (reward, state.player) == (0, env.seat)
            assert (seen == arena.rl.observe(state)).all()
            assert (info["action_mask"] == arena.rl.mask(state)).all()
            action = rng.choice(env.action_masks().nonzero()[0])
            moves.append(arena.rl.move(state, action))
            movers.append("agent")
            seen, reward, over, _, info = env.step(action)
        end = position(game, state.deal, moves)
        assert reward == result_for(env.seat, end)
        assert (seen == arena.rl.observe(end, env.seat)).all() and not info["action_mask"].any()
        openers.add(movers[0])
        closers.add(movers[-1])
    assert openers == closers == {"agent", "opponent"}


@pytest.mark.parametrize(
    ("game", "opponent"),
    [("combination", "random"), ("combination-piles", "greedy"), ("playoff-match", "mcts")],
)
def test_a_seed_repeats_the_opponent_and_leaves_the_callers_dice_alone(game, opponent):
    def two_episodes(callers_seed):
        random.seed(callers_seed)
        before, env = random.getstate(), arena.rl.gym(game, opponent)
        told = episode(env, seed=7), episode(env)
        assert random.getstate() == before
        return told

    first, second = two_episodes(1)
    assert (first, second) == two_episodes(2) and first != second


def test_the_opponents_dice_follow_the_seed_on_a_chosen_deal_and_seat():
    env = arena.rl.gym("combination", "random")
    deal = arena.load_game("combination").random_deal(random.Random(1))
    told = [episode(env, seed=seed, options={"deal": deal, "seat": 0}) for seed in range(4)]
    assert len({each[0] for each in told}) == 1 and len(set(map(tuple, told))) == 4


def test_an_illegal_action_loses_at_once():
    both = arena.rl.env("playoff")
    both.reset(options={"deal": "3 7 2"})
    both.step(8)
    both.step(4)
    ends = {}
    for agent in both.agent_iter():
        ends[agent] = both.last()[1:]
        both.step(None)
    assert ends == {
        "player_0": (0, True, False, {}),
        "player_1": (-1, True, False, {"illegal_action": True}),
    }

    one = arena.rl.gym("playoff", "random")
    one.reset(options={"deal": "3 7 2", "seat": 0})
    _, reward, over, cut_short, info = one.step(0)
    assert (reward, over, cut_short, info["illegal_action"]) == (-1, True, False, True)

    for env in (both, one):
        with pytest.raises(gymnasium.error.ResetNeeded, match=r"is over\. Call reset"):
            env.step(1)
        env.reset(options={"deal": "3 7 2", "seat": 0})
        env.step(8)
        assert env.position.history[0] == 9


def test_an_environment_can_be_copied_in_mid_match():
    one, both = arena.rl.gym("combination", "greedy"), arena.rl.env("combination")
    for env in (one, both):
        env.reset(seed=1)
        action = arena.rl.mask(env.position).argmax()
        copies = [env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
        for each in copies:
            each.step(action)
        assert len({each.position for each in copies}) == 1


def test_gymnasium_can_make_a_vector_of_them():
    envs = gymnasium.make_vec(arena.rl.gym("playoff", "greedy").spec, 3)
    (_, info), rewards = envs.reset(seed=1), set()
    for _ in range(60):
        _, reward, _, _, info = envs.step(info["action_mask"].argmax(axis=1))
        assert not info["illegal_action"].any()
        rewards.update(reward)
    assert rewards == {-1, 0, 1}


def test_positions_can_be_watched(capsys):
    text = str(position("playoff", "3 7 2"))
    for mode, printed, given in (("human", text, None), ("ansi", "", text)):
        env = arena.rl.env("playoff", render_mode=mode)
        env.reset(options={"deal": "3 7 2"})
        assert (capsys.readouterr().out.strip(), env.render()) == (printed, given)
        capsys.readouterr()


def started(env, **options):
    env.reset(seed=1, options=options)
    return env


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: arena.rl.env("playof"), "Did you mean 'playoff'"),
        (lambda: arena.rl.env("playoff", render_mode="rgb_array"), "render_mode must be"),
        (lambda: arena.rl.env("playoff").step(1), "Call reset"),
        (lambda: started(arena.rl.env("playoff")).step(None), "a whole number"),
        (lambda: started(arena.rl.env("playoff")).observe(0), "The agents are"),
        (lambda: started(arena.rl.env("playoff"), deal="3 3 3"), "three times"),
        (lambda: arena.rl.gym("playoff", "gredy"), "Did you mean 'greedy'"),
        (lambda: arena.rl.gym("playoff", None), "name or a play function"),
        (lambda: arena.rl.gym("playoff", "expert"), "'expert' does not play playoff"),
        (lambda: arena.rl.gym("combination", "perfect"), "'perfect' does not play combination"),
        (lambda: arena.rl.gym("playoff", "random").step(1), "Call reset"),
        (lambda: started(arena.rl.gym("playoff", "random")).step(11), "from 0 to 10"),
        (lambda: started(arena.rl.gym("playoff", "random"), seat=2), "seat must be"),
        (lambda: started(arena.rl.gym("playoff", lambda state: 0), seat=1), "The opponent's play"),
    ],
)
def test_mistakes_are_explained(mistake, message):
    with pytest.raises(arena.ArenaError, match=message):
        mistake()
