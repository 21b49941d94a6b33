"""Children in a frame."""

from ecs_sprites.ecs import or_default
from ecs_sprites.plugins.hierarchy.component import Attachment
from ecs_sprites.plugins.hierarchy.inheritance import Inheritance
from ecs_sprites.render.extract.extension import Extension
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform


class FamilyExtension(Extension):
    """Hides the descendants of what is hidden, and sorts children with their parents."""

    def prepare(self) -> None:
        if self.store.tables_with(Attachment, Transform):
            scene, inheritance = self.scene, self.store.resource(Inheritance)
            moved = {
                t: each[Transform.position] for t, each in scene.drawn.items() if Transform.position in each
            }
            visible, keys = inheritance.find(scene.y_sorted, moved)
            scene.sort_keys.update(keys)
            scene.shown.update(visible)
            for table, shown in visible.items():
                scene.drawn_as(table)[SpriteRef.visible] = shown & or_default(table, SpriteRef.visible, None)
