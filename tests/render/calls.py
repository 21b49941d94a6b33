"""Random calls: drawing."""


def look_at_a_picture(play):
    play.world.render("software", boxes=play.chance(0.2))


def look_at_owners(play):
    play.world.render_owners()


def look_with_one_offs(play):
    play.world.draw_sprite("s", play.point())
    play.world.draw_text(play.random(), play.point())
    play.world.render("software")


def look_at_many_views(play):
    play.world.render_views([play.point(), play.point()], (12, 9))
