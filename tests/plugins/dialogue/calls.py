"""Random calls: dialogue."""


def call_say(play):
    play.world.say(
        play.choice(["Hi", ["[a] b", "c"]]),
        choices=play.choice([None, ["y", "n"]]),
        portrait=play.choice([None, "s"]),
        speed=play.choice([None, 0]),
    )


def call_answer(play):
    play.world.input.tap(play.choice(["enter", "down"]))
    play.world.step()


def call_close_a_speech(play):
    play.world.style_dialogue(lines=play.choice([1, 2]))
    if speech := play.world.speech:
        speech.close()


def look_at_the_speech(play):
    if speech := play.world.speech:
        assert not speech.done and speech.result is None and isinstance(speech.text, str)
