GEOMETRY = analysis("arithlens.addition.analyses.geometry")


use rule analysis_job as map_geometry with:
    input:
        states=STATES,
    output:
        **GEOMETRY.tables("map_geometry"),
    pathvars:
        job="map_geometry/{model}/{shape}",
    priority: 4
    resources:
        **states_needs(minutes=120),
    params:
        job=GEOMETRY.job(
            "map_geometry", lambda w: dict(geometry=STUDY.addition.geometry, **at_position(w))
        ),


use rule analysis_job as map_layers with:
    input:
        states=STATES,
    output:
        **GEOMETRY.tables("map_layers"),
    pathvars:
        job="map_layers/{model}/{shape}",
    priority: 4
    resources:
        **states_needs(minutes=120),
    params:
        job=GEOMETRY.job(
            "map_layers", lambda w: dict(geometry=STUDY.addition.geometry, **at_position(w))
        ),
