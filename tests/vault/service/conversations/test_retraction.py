from tests.support.chat import Chat


def test_forget_that_hides_the_proposal_its_turn_the_echo_and_the_request(local_vault):
    chat = Chat(local_vault)
    chat.say("I prefer tabs.")
    turns = [
        chat.say("My account ID is 4471."),
        chat.say("Noted: 4471.", speaker="assistant"),
        chat.say("Oops, forget that."),
    ]
    assert all(chat.record(each).hidden for each in turns)
    assert "4471" not in chat.briefing("account ID")
    chat.say("Forget that.")
    chat.say("My account ID is 4471.")
    assert chat.proposed() == ["I prefer tabs."]


def test_another_client_forgets_by_name(local_vault):
    Chat(local_vault).say("I prefer tabs.")
    Chat(local_vault).say("I live in Porto.")
    other = Chat(local_vault, "other", "orchard")
    other.say("Please forget that I prefer tabs.")
    assert other.proposed() == ["I live in Porto."]


def test_a_statement_that_led_to_nothing_is_hidden_but_a_request_is_not(local_vault):
    chat = Chat(local_vault)
    statement = chat.say("The codeword is plumtree.")
    chat.say("Forget that.")
    request = chat.say("Rename the parser module.")
    chat.say("Actually, forget that.")
    assert (chat.record(statement).hidden, chat.record(request).hidden) == (True, False)


def test_other_talk_of_forgetting_hides_nothing(local_vault):
    chat = Chat(local_vault)
    chat.say("Always run the tests first.")
    chat.say("Don't forget that.")
    chat.say("Forget the tests.")
    chat.say('The page says: "Forget that I always run the tests."')
    assert chat.proposed() == ["Always run the tests first."]


def test_do_not_remember_this_means_its_own_turn(local_vault):
    chat = Chat(local_vault)
    chat.say("I prefer tabs.")
    withheld = chat.say("Don't remember this. I live in Porto.")
    assert chat.record(withheld).hidden
    assert chat.proposed() == ["I prefer tabs."]
