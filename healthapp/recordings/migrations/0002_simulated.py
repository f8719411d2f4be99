from typing import Any

from django.db import migrations, models


def mark_recordings(apps: Any, schema_editor: Any) -> None:
    simulated = models.Q(file__upload__simulated=True) | models.Q(format="NASA C-MAPSS")
    apps.get_model("recordings", "Recording").objects.filter(simulated).update(simulated=True)


class Migration(migrations.Migration):
    dependencies = [
        ("fleet", "0002_monitored_and_changed_from"),
        ("recordings", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="recording",
            name="simulated",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="recording",
            index=models.Index(
                condition=models.Q(("simulated", True)), fields=["aircraft"], name="simulated_ones"
            ),
        ),
        migrations.RunPython(mark_recordings, migrations.RunPython.noop),
    ]
