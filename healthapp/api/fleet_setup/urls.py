from healthapp.api.fleet_setup import aircraft, bounds, component_types, components, templates
from healthapp.api.shared.views import routes

urlpatterns = routes(
    {
        "aircraft": aircraft.Fleet,
        "components": components.Components,
        "installations": components.Installations,
        "component-types": component_types.ComponentTypes,
        "parameters": component_types.Parameters,
        "allocations": component_types.Allocations,
        "bounds": bounds.Bounds,
        "templates": templates.Templates,
    }
)
