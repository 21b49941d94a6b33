ITEMS = [{"name": "go"}, {"name": "loud", "kind": "toggle"}, {"name": "far", "kind": "slider"}]


def call_add_menu(play):
    play.world.add_menu("main", items=ITEMS, item_size=(40, 10), direction=play.choice(["row", "column"]))


def call_work_a_menu(play):
    menu = play.world.menu("main")
    menu.visible = play.random() < 0.8
    menu[play.choice(ITEMS)["name"]].enabled = play.random() < 0.8
    play.world.input.tap(play.choice(["menu_down", "menu_right", "menu_choose", "mouse_left"]))
