from django.urls import path

from healthapp.pages.fleet_setup import (
    aircraft,
    bounds,
    component_types,
    components,
    confirmation,
    installations,
    parameters,
    templates,
)

_PAGES = {
    "aircraft-create": ("aircraft/add/", aircraft.AddAircraft),
    "aircraft-edit": ("aircraft/<int:pk>/edit/", aircraft.EditAircraft),
    "aircraft-retire": ("aircraft/<int:pk>/retire/", aircraft.RetireAircraft),
    "aircraft-confirm": ("aircraft/<int:pk>/confirm/", confirmation.ConfirmAircraft),
    "component-create": ("components/add/", components.AddComponent),
    "component-edit": ("components/<int:pk>/edit/", components.EditComponent),
    "component-retire": ("components/<int:pk>/retire/", components.RetireComponent),
    "component-install": ("components/<int:pk>/install/", installations.Install),
    "component-remove": ("components/<int:pk>/remove/", installations.Remove),
    "component-limits": ("components/<int:pk>/limits/", bounds.ComponentLimits),
    "component-confirm": ("components/<int:pk>/confirm/", confirmation.ConfirmComponent),
    "bound-override": ("components/<int:component_id>/limits/<int:pk>/", bounds.EditBound),
    "component-bound-create": (
        "components/<int:component_id>/limits/add/<int:pk>/",
        bounds.AddBound,
    ),
    "installation-edit": ("components/installations/<int:pk>/", installations.EditInstallation),
    "type-list": ("types/", component_types.TypeList),
    "type-create": ("types/add/", component_types.AddType),
    "type-detail": ("types/<int:pk>/", component_types.TypeDetail),
    "type-edit": ("types/<int:pk>/edit/", component_types.EditType),
    "type-allocate": ("types/<int:pk>/allocate/", component_types.Allocate),
    "type-confirm": ("types/<int:pk>/confirm/", confirmation.ConfirmType),
    "allocation-retire": ("types/allocations/<int:pk>/retire/", component_types.RetireAllocation),
    "bound-create": ("types/allocations/<int:pk>/add-bound/", bounds.AddBound),
    "bound-detail": ("types/bounds/<int:pk>/", bounds.BoundDetail),
    "bound-edit": ("types/bounds/<int:pk>/edit/", bounds.EditBound),
    "bound-retire": ("types/bounds/<int:pk>/retire/", bounds.RetireBound),
    "parameter-list": ("parameters/", parameters.ParameterList),
    "parameter-create": ("parameters/add/", parameters.AddParameter),
    "parameter-edit": ("parameters/<int:pk>/edit/", parameters.EditParameter),
    "template-list": ("templates/", templates.TemplateList),
    "template-import": ("templates/import/", templates.ImportTemplate),
    "template-set-up": ("templates/<slug:name>/set-up/", templates.SetUpTemplate),
}

urlpatterns = [
    *(path(route, page.as_view(), name=name) for name, (route, page) in _PAGES.items()),
    path("aircraft/<int:pk>/template/", templates.export_aircraft, name="aircraft-export"),
    path("templates/<slug:name>/export/", templates.export_template, name="template-export"),
]
