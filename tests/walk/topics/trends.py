from tests.walk.world import Visit


def visits(world):
    pk = world.component.pk
    return {
        "component-trend": Visit("analyst", pk=pk),
        "component-reset": Visit("manager", pk=pk),
        "api:components-trend": Visit("analyst", write="manager", pk=pk),
        "api:components-reset": Visit("analyst", write="manager", pk=pk),
    }
