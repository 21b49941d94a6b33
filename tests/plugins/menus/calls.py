ITEMS = [{"name": "go"}, {"name": "loud", "kind": "toggle"}, {"name": "far", "kind": "slider"}]


def call_add_menu(play):
    play.world.add_menu("main", items=ITEMS, item_size=(40, 10), direction=play.choice(["row", "column"]))


def call_work_a_menu(play):
    menu = play.world.menu("main")
    menu.visible = play.random() < 0.8
    menu[play.choice(ITEMS)["name"]].enabled = play.random() < 0.8
    play.world.input.tap(play.choice(["menu_down", "menu_right", "menu_choose", "mouse_left"]))
    if play.chance(0.2):
        play.world.input.press("space")


def call_change_a_menu(play):
    menu = play.world.menu("main")
    if play.chance(0.2):
        menu.remove()
    else:
        extra = [{"name": str(number), "icon": "s"} for number in range(play.randrange(6))]
        menu.set(items=[*ITEMS[play.randrange(3) :], *extra], columns=play.choice([None, 1, 2]))
        play.world.input.tap(play.choice(["wheel_down", "menu_up"]))
