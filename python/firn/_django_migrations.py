"""Gives each row an id of its own when a migration adds a FirnField or makes one required.

Django would call the field's default once, and write that value to every row.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_BATCH = 1000


def install(next_id: Callable[[], int]) -> None:
    """It concerns the fields whose default is `next_id`."""
    add_field = migrations.AddField.database_forwards
    restore_field = migrations.RemoveField.database_backwards
    alter_field = migrations.AlterField.database_forwards
    effective_default = BaseDatabaseSchemaEditor.effective_default

    def field_of(operation: Any, app: str, state: Any) -> Any:
        return state.apps.get_model(app, operation.model_name)._meta.get_field(operation.name)

    def concerns(operation: Any, editor: Any, field: Any) -> bool:
        return bool(field.default is next_id and not editor.collect_sql
                    and operation.allow_migrate_model(editor.connection.alias, field.model))

    def fill(field: Any, editor: Any) -> None:
        rows = field.model._base_manager.using(editor.connection.alias)
        keys = rows.filter(**{f"{field.name}__isnull": True}).order_by("pk")
        batch = list(keys.only("pk")[:_BATCH])
        while batch:
            for row in batch:
                setattr(row, field.attname, next_id())
            rows.bulk_update(batch, [field.name])
            batch = list(keys.filter(pk__gt=batch[-1].pk).only("pk")[:_BATCH])
        if editor.connection.vendor == "postgresql":
            editor.connection.check_constraints()  # No table is altered while a check is pending.

    def adding(usual: Any) -> Any:
        def add(operation: Any, app: str, editor: Any, before: Any, after: Any) -> None:
            field = field_of(operation, app, after)
            if not concerns(operation, editor, field) or not _has_rows(field.model, editor):
                return usual(operation, app, editor, before, after)  # type: ignore[no-any-return]
            names = operation.model_name, operation.name
            empty = migrations.AddField(
                *names, models.BigIntegerField(null=True, db_column=field.db_column))
            between = before.clone()
            empty.state_forwards(app, between)
            add_field(empty, app, editor, before, between)
            fill(field_of(operation, app, between), editor)
            alter_field(migrations.AlterField(*names, field), app, editor, between, after)

        return add

    def alter(operation: Any, app: str, editor: Any, before: Any, after: Any) -> None:
        old, new = field_of(operation, app, before), field_of(operation, app, after)
        if concerns(operation, editor, new) and old.null and not new.null:
            fill(old, editor)
        alter_field(operation, app, editor, before, after)

    def default(editor: Any, field: Any) -> Any:
        return None if field.default is next_id else effective_default(editor, field)

    for owner, method, replacement in (
            (migrations.AddField, "database_forwards", adding(add_field)),
            (migrations.RemoveField, "database_backwards", adding(restore_field)),
            (migrations.AlterField, "database_forwards", alter),
            (BaseDatabaseSchemaEditor, "effective_default", default)):
        setattr(owner, method, replacement)


def _has_rows(model: Any, editor: Any) -> bool:
    return bool(model._base_manager.using(editor.connection.alias).exists())
