import annotator.models.accounts
import annotator.models.fields
import django.contrib.auth.validators
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Video",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "group",
                    models.CharField(help_text="The same for all that are tied.", max_length=200),
                ),
                (
                    "given_group",
                    models.CharField(blank=True, help_text="Else its ID.", max_length=200),
                ),
                (
                    "event",
                    models.CharField(blank=True, help_text="Ties whole groups.", max_length=200),
                ),
                ("playable", models.BooleanField(default=False)),
                ("duration_ms", models.PositiveIntegerField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("labels", "Imported labels alone"),
                            ("file", "A file"),
                            ("youtube", "YouTube"),
                        ],
                        default="labels",
                        max_length=16,
                    ),
                ),
                (
                    "title",
                    models.TextField(blank=True, help_text="On YouTube, or the file's name."),
                ),
                ("channel", models.TextField(blank=True)),
                ("date", models.DateField(help_text="When it was published.", null=True)),
                ("licence", models.TextField(blank=True)),
                ("link", models.URLField(blank=True)),
                (
                    "query",
                    models.TextField(blank=True, help_text="The search or the list that found it."),
                ),
                ("unscreened", models.BooleanField(default=False)),
                (
                    "offset_ms",
                    models.PositiveIntegerField(default=0, help_text="Where that part starts."),
                ),
                ("priority", models.SmallIntegerField(default=0)),
                (
                    "promise",
                    models.PositiveIntegerField(
                        default=0, help_text="A model's order: highest first."
                    ),
                ),
                ("practice", models.BooleanField(default=False)),
                ("excluded", models.BooleanField(default=False)),
                (
                    "ballots_override",
                    models.PositiveSmallIntegerField(
                        help_text="Set when a lead closes the video or asks for one more ballot.",
                        null=True,
                    ),
                ),
                (
                    "side",
                    models.CharField(
                        blank=True, help_text="Its side when last built.", max_length=8
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("waiting", "No footage yet"),
                            ("screening", "To be screened"),
                            ("open", "Being labelled"),
                            ("voted", "Voted"),
                            ("excluded", "Excluded"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("ballots_wanted", models.PositiveSmallIntegerField(default=0)),
                ("ballots_counted", models.PositiveSmallIntegerField(default=0)),
                ("places_taken", models.PositiveSmallIntegerField(default=0)),
                ("on_offer", models.BooleanField(default=False, help_text="Has a free place.")),
                (
                    "stuck",
                    models.BooleanField(default=False, help_text="Nobody is left to give it to."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FrameStore",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fps", models.PositiveSmallIntegerField()),
                ("size", models.PositiveSmallIntegerField()),
                ("recipe", models.PositiveSmallIntegerField()),
                ("key", models.CharField(max_length=200)),
                ("size_bytes", models.PositiveBigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("prepare", "Prepare"),
                            ("download", "Download"),
                            ("list", "List"),
                            ("build", "Build"),
                            ("train", "Train"),
                            ("onnx", "Onnx"),
                            ("classify", "Classify"),
                            ("survey", "Survey"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "queue",
                    models.CharField(
                        choices=[("media", "Media"), ("train", "Train")], max_length=16
                    ),
                ),
                ("payload", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                (
                    "resumed_from",
                    models.FloatField(default=0, help_text="The progress of earlier attempts."),
                ),
                ("stage", models.CharField(blank=True, max_length=200)),
                ("error", models.TextField(blank=True)),
                ("log", models.TextField(blank=True)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("crashes", models.PositiveIntegerField(default=0)),
                (
                    "setbacks",
                    models.PositiveIntegerField(default=0, help_text="Passing failures so far."),
                ),
                (
                    "held",
                    models.BooleanField(
                        default=False,
                        help_text="Queued, but waits for its turn, and at least until `send_at`.",
                    ),
                ),
                ("worker", models.CharField(blank=True, max_length=200)),
                ("lease_until", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "send_at",
                    models.DateTimeField(
                        help_text="When the sweeper sends it, if it is still queued."
                    ),
                ),
                ("started_at", models.DateTimeField(null=True)),
                ("ended_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Media",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("size_bytes", models.PositiveBigIntegerField()),
                (
                    "original_key",
                    models.CharField(help_text="Empty if only builds are left.", max_length=200),
                ),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("frame_rate", models.FloatField()),
                ("has_audio", models.BooleanField()),
                ("duration_ms", models.PositiveIntegerField(null=True)),
                ("playable_key", models.CharField(blank=True, max_length=200)),
                ("frame_times_key", models.CharField(blank=True, max_length=200)),
                ("filmstrip_key", models.CharField(blank=True, max_length=200)),
                ("filmstrip", models.JSONField(help_text="The layout of the tiles.", null=True)),
                ("thumbnail_key", models.CharField(blank=True, max_length=200)),
                ("miniature_key", models.CharField(blank=True, max_length=200)),
                (
                    "derived_bytes",
                    models.PositiveBigIntegerField(default=0, help_text="Frame stores aside."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "labellers",
                    models.PositiveIntegerField(
                        default=4,
                        help_text="The paper used 4. An odd number ties far less.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(99),
                        ],
                        verbose_name="labellers for each video",
                    ),
                ),
                (
                    "unanimous",
                    models.BooleanField(
                        default=False,
                        help_text="Otherwise more than half of the ballots decide.",
                        verbose_name="require a unanimous vote",
                    ),
                ),
                (
                    "split_slivers",
                    models.BooleanField(
                        default=False,
                        help_text="Otherwise short ties at an instance's edge are left out. Splitting saves footage where events are short, and the table shows where it was done.",
                        verbose_name="split slivers at their middle",
                    ),
                ),
                (
                    "screening",
                    models.BooleanField(
                        default=False,
                        help_text="A lead keeps, rejects or shortens each one before any labeller gets it.",
                        verbose_name="screen new videos",
                    ),
                ),
                (
                    "fps",
                    models.PositiveIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(60),
                        ],
                        verbose_name="frames a second (R)",
                    ),
                ),
                (
                    "sample_ms",
                    models.PositiveIntegerField(
                        default=2000,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(60000),
                        ],
                        verbose_name="sample length in ms (N)",
                    ),
                ),
                (
                    "stride_frames",
                    models.PositiveIntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(10000),
                        ],
                        verbose_name="stride in frames (S)",
                    ),
                ),
                (
                    "max_samples",
                    models.PositiveIntegerField(
                        default=200,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100000),
                        ],
                        verbose_name="most samples an instance (Emax)",
                    ),
                ),
                (
                    "frame_step",
                    models.PositiveIntegerField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="a model sees every nth frame",
                    ),
                ),
                (
                    "size",
                    models.PositiveIntegerField(
                        default=224,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1024),
                        ],
                        verbose_name="frame size in pixels",
                    ),
                ),
                ("guideline_version", models.PositiveIntegerField(default=1)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "queue",
                    models.CharField(
                        choices=[("media", "Media"), ("train", "Train")], max_length=16
                    ),
                ),
                ("seen_at", models.DateTimeField()),
                (
                    "gpus",
                    models.JSONField(
                        default=list, help_text="Their names, once a train worker has looked."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                ("reaction_ms", models.PositiveSmallIntegerField(default=0)),
                ("blur", models.BooleanField(default=False)),
                ("greyscale", models.BooleanField(default=False)),
                ("sound", models.BooleanField(default=False)),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            managers=[
                ("objects", annotator.models.accounts.UserManager()),
            ],
        ),
        migrations.CreateModel(
            name="Ballot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("counted", "Counted"),
                            ("late", "Late"),
                            ("sent_back", "sent back"),
                        ],
                        max_length=16,
                    ),
                ),
                ("set_aside", models.BooleanField(default=False)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("marks", annotator.models.fields.MarksField(default=list)),
                ("blind", models.BooleanField(default=True)),
                ("guideline_version", models.PositiveIntegerField()),
                ("submitted_at", models.DateTimeField()),
                (
                    "labeller",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ballots",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BallotRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("marks", annotator.models.fields.MarksField()),
                ("blind", models.BooleanField()),
                ("imported", models.BooleanField()),
                ("guideline_version", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField()),
                (
                    "ballot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="annotator.ballot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Build",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("settings", models.JSONField()),
                ("hash", models.CharField(blank=True, max_length=64)),
                (
                    "manifest_key",
                    models.CharField(blank=True, help_text="Empty until finished.", max_length=200),
                ),
                (
                    "release_key",
                    models.CharField(
                        blank=True, help_text="Its ballots and rulings.", max_length=200
                    ),
                ),
                ("summary", models.JSONField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="build",
                        to="annotator.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="builds",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="CopySearch",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="searched",
                        serialize=False,
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reference",
                        serialize=False,
                        to="annotator.video",
                    ),
                ),
                ("marks", annotator.models.fields.MarksField()),
            ],
        ),
        migrations.CreateModel(
            name="VideoTally",
            fields=[
                (
                    "video",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tally",
                        serialize=False,
                        to="annotator.video",
                    ),
                ),
                ("counts", models.JSONField()),
            ],
        ),
        migrations.AddField(
            model_name="video",
            name="proposed_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="ballot",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ballots",
                to="annotator.video",
            ),
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("lapsed", "Lapsed"),
                            ("submitted", "Submitted"),
                            ("skipped", "Skipped"),
                        ],
                        max_length=16,
                    ),
                ),
                ("held_until", models.DateTimeField(null=True)),
                ("sent_back", models.BooleanField(default=False)),
                ("message", models.TextField(blank=True, help_text="Why a lead sent it back.")),
                ("draft", annotator.models.fields.MarksField(default=list)),
                ("watched", models.JSONField(default=list)),
                ("version", models.PositiveIntegerField(default=0)),
                ("worked_ms", models.PositiveBigIntegerField(default=0)),
                (
                    "labeller",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="assignments",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BuildSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "name",
                    models.CharField(help_text="The video's ID in the manifest.", max_length=200),
                ),
                (
                    "build",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sources",
                        to="annotator.build",
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="build_sources",
                        to="annotator.video",
                    ),
                ),
                (
                    "store",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sources",
                        to="annotator.framestore",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("first_admin", "First Admin"),
                            ("password", "Password"),
                            ("mailed", "Mailed"),
                            ("demo", "Demo"),
                        ],
                        max_length=16,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="video",
            name="job",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="videos",
                to="annotator.job",
            ),
        ),
        migrations.CreateModel(
            name="LabelClass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                ("title", models.CharField(blank=True, max_length=100)),
                ("colour", models.CharField(max_length=7)),
                ("background", models.BooleanField(default=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.labelclass",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classes",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="annotator.video",
                    ),
                ),
                (
                    "label_class",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examples",
                        to="annotator.labelclass",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddField(
            model_name="video",
            name="media",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="videos",
                to="annotator.media",
            ),
        ),
        migrations.AddField(
            model_name="video",
            name="uncut",
            field=models.ForeignKey(
                help_text="The whole recording, if screening limited the video to a part of it.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="cut_videos",
                to="annotator.media",
            ),
        ),
        migrations.AddField(
            model_name="framestore",
            name="media",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="stores",
                to="annotator.media",
            ),
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at_ms", models.PositiveIntegerField(default=0)),
                (
                    "skip_reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("broken", "Broken"),
                            ("irrelevant", "Irrelevant"),
                            ("distressing", "Too distressing"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("answer", models.TextField(blank=True)),
                (
                    "answered_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="YouTubeCookies",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotator.project",
                    ),
                ),
                ("text", models.TextField()),
                ("saved_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.AddField(
            model_name="video",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="videos",
                to="annotator.project",
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("labeller", "Labeller"), ("lead", "Lead"), ("admin", "Admin")],
                        max_length=16,
                    ),
                ),
                (
                    "labels",
                    models.BooleanField(
                        help_text="Is given videos to label. Leads and admins opt in."
                    ),
                ),
                (
                    "guideline_read",
                    models.PositiveIntegerField(help_text="The last version that was shown."),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "first_ms",
                    models.PositiveIntegerField(help_text="Where the stretch starts in the first."),
                ),
                ("second_ms", models.PositiveIntegerField()),
                ("length_ms", models.PositiveIntegerField()),
                ("mirrored", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("joined", "Joined"),
                            ("intro", "Taken for an intro"),
                            ("undone", "Kept apart"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "insert",
                    models.BooleanField(
                        help_text="Joined only until a third video has the same shot."
                    ),
                ),
                (
                    "first",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.video",
                    ),
                ),
                (
                    "second",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.video",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="matches",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="annotator.project",
            ),
        ),
        migrations.CreateModel(
            name="Instance",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                ("length_ms", models.PositiveIntegerField()),
                (
                    "support",
                    models.PositiveSmallIntegerField(
                        help_text="The fewest ballots behind any moment."
                    ),
                ),
                ("ballots", models.PositiveSmallIntegerField()),
                ("ruled", models.BooleanField()),
                ("from_sliver", models.BooleanField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="instances",
                        to="annotator.video",
                    ),
                ),
                (
                    "label_class",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.labelclass",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="instances",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Guideline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField(blank=True)),
                (
                    "classes",
                    models.JSONField(default=dict, help_text="Each class's text, by its ID."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guidelines",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FootageKey",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "key",
                        "project",
                        "video",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("key", models.BigIntegerField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.video",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Dispute",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                (
                    "parts",
                    models.JSONField(
                        help_text="[start_ms, end_ms, leading class IDs] for each part."
                    ),
                ),
                (
                    "choices",
                    models.TextField(
                        help_text="The leading class IDs as ',0,7,', where 0 is nothing."
                    ),
                ),
                (
                    "samples",
                    models.PositiveIntegerField(
                        help_text="The most samples that a ruling could add."
                    ),
                ),
                ("stale_ruling", models.BooleanField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="disputes",
                        to="annotator.video",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="disputes",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "actor",
                    models.CharField(blank=True, help_text="Empty for a command.", max_length=150),
                ),
                ("address", models.CharField(blank=True, max_length=64)),
                ("text", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="audit",
                        to="annotator.project",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Ruling",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                (
                    "decision",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Shared by those made and undone as one."
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("imported", models.BooleanField(default=False)),
                (
                    "prompted",
                    models.BooleanField(
                        default=False, help_text="Changes what a model contradicted."
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "basis",
                    models.CharField(
                        blank=True,
                        help_text="A hash of the ballots under it when it was made.",
                        max_length=64,
                    ),
                ),
                ("undone_at", models.DateTimeField(null=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "label_class",
                    models.ForeignKey(
                        help_text="Empty means nothing.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.labelclass",
                    ),
                ),
                (
                    "undone_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rulings",
                        to="annotator.video",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("trained", "Trained"),
                            ("validated", "another run's weights, scored on this build"),
                            ("imported", "trained elsewhere"),
                        ],
                        default="trained",
                        max_length=16,
                    ),
                ),
                ("config", models.JSONField()),
                (
                    "start_key",
                    models.CharField(
                        blank=True,
                        help_text="An uploaded file that the backbone starts from.",
                        max_length=200,
                    ),
                ),
                (
                    "start_folder",
                    models.TextField(blank=True, help_text="Likewise; only a command can set it."),
                ),
                (
                    "work_name",
                    models.UUIDField(default=uuid.uuid4, help_text="Names its working folder."),
                ),
                (
                    "told_attempt",
                    models.IntegerField(
                        default=-1, help_text="The author has seen how this ended."
                    ),
                ),
                ("device", models.CharField(blank=True, max_length=200)),
                ("samples_per_second", models.FloatField(null=True)),
                (
                    "losses",
                    models.JSONField(
                        default=list, help_text="[fraction of the run, mean loss, reports]"
                    ),
                ),
                ("epochs", models.JSONField(default=list)),
                ("classes", models.JSONField(default=list)),
                ("scores", models.JSONField(default=dict, help_text="By side, then by unit.")),
                ("sample_accuracy", models.FloatField(null=True)),
                ("instance_accuracy", models.FloatField(null=True)),
                (
                    "best_epoch",
                    models.PositiveIntegerField(help_text="If validation chose it.", null=True),
                ),
                (
                    "left_out",
                    models.PositiveIntegerField(
                        default=0, help_text="Videos that it had trained on."
                    ),
                ),
                (
                    "corrections",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Labels that it is scored on which were changed at a model's prompting.",
                    ),
                ),
                ("versions", models.JSONField(default=dict)),
                ("seconds", models.FloatField(null=True)),
                (
                    "result_key",
                    models.CharField(blank=True, help_text="Empty until finished.", max_length=200),
                ),
                ("weights_key", models.CharField(blank=True, max_length=200)),
                ("card_key", models.CharField(blank=True, max_length=200)),
                ("onnx_key", models.CharField(blank=True, max_length=200)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "build",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="runs",
                        to="annotator.build",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="run",
                        to="annotator.job",
                    ),
                ),
                (
                    "onnx_job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="exported_run",
                        to="annotator.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotator.project",
                    ),
                ),
                (
                    "trained",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="validations",
                        to="annotator.run",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
            },
        ),
        migrations.CreateModel(
            name="Prediction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "unit",
                    models.CharField(
                        choices=[("sample", "Sample"), ("instance", "Instance")], max_length=8
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                (
                    "first_frame",
                    models.PositiveIntegerField(help_text="For an instance, of its surest sample."),
                ),
                (
                    "actual",
                    models.PositiveSmallIntegerField(help_text="An index into the run's classes."),
                ),
                ("predicted", models.PositiveSmallIntegerField()),
                (
                    "confidence",
                    models.FloatField(help_text="The probability of the predicted class."),
                ),
                (
                    "probabilities",
                    models.JSONField(help_text="For an instance, the mean over its samples."),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="annotator.video",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="annotator.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Classification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("name", models.CharField(max_length=255)),
                ("sha256", models.CharField(max_length=64)),
                ("original_key", models.CharField(blank=True, max_length=200)),
                ("duration_ms", models.PositiveIntegerField(null=True)),
                ("playable_key", models.CharField(blank=True, max_length=200)),
                (
                    "windows_key",
                    models.CharField(
                        blank=True, help_text="JSON Lines. Empty until finished.", max_length=200
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifications",
                        to="annotator.video",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="classification",
                        to="annotator.job",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifications",
                        to="annotator.run",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suspect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.PositiveIntegerField()),
                ("end_ms", models.PositiveIntegerField()),
                ("confidence", models.FloatField()),
                ("margin", models.FloatField()),
                (
                    "label_class",
                    models.ForeignKey(
                        help_text="Empty if unmarked.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.labelclass",
                    ),
                ),
                (
                    "predicted_class",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.labelclass",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suspects",
                        to="annotator.project",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suspects",
                        to="annotator.run",
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suspects",
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Total",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(help_text="A JSON list.", max_length=200)),
                ("value", models.BigIntegerField()),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="totals",
                        to="annotator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("size_bytes", models.PositiveBigIntegerField()),
                ("wishes", models.JSONField(help_text="Its name, group and label.")),
                ("touched_at", models.DateTimeField(auto_now=True)),
                (
                    "new",
                    models.BooleanField(
                        default=False, help_text="False if the project had it already."
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="annotator.project",
                    ),
                ),
                (
                    "video",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.video",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="YouTubePace",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("free_at", models.DateTimeField(help_text="When the next turn may start.")),
                ("paused_until", models.DateTimeField(null=True)),
                (
                    "refusals",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Since the last success."
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        help_text="Whose turn it is.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotator.job",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("username"), name="one_user_a_name"
            ),
        ),
        migrations.AddIndex(
            model_name="ballotrevision",
            index=models.Index(
                condition=models.Q(("imported", False)), fields=["created_at"], name="pace"
            ),
        ),
        migrations.AddConstraint(
            model_name="ballotrevision",
            constraint=models.UniqueConstraint(fields=("ballot", "number"), name="one_revision"),
        ),
        migrations.AddField(
            model_name="copysearch",
            name="media",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.media"
            ),
        ),
        migrations.AddIndex(
            model_name="ballot",
            index=models.Index(
                fields=["labeller", "-submitted_at"], name="annotator_b_labelle_087015_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="ballot",
            index=models.Index(
                condition=models.Q(("set_aside", True)), fields=["labeller"], name="aside"
            ),
        ),
        migrations.AddConstraint(
            model_name="ballot",
            constraint=models.UniqueConstraint(fields=("video", "labeller"), name="one_ballot"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["state", "held_until"], name="annotator_a_state_7b906b_idx"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["labeller", "state"], name="annotator_a_labelle_f28f83_idx"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("video", "labeller"), name="one_assignment"),
        ),
        migrations.AddConstraint(
            model_name="buildsource",
            constraint=models.UniqueConstraint(fields=("build", "name"), name="one_build_source"),
        ),
        migrations.AddConstraint(
            model_name="framestore",
            constraint=models.UniqueConstraint(
                fields=("media", "fps", "size", "recipe"), name="one_store"
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                fields=["project", "stage", "id"], name="annotator_v_project_94b800_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(fields=["project", "id"], name="annotator_v_project_4276cf_idx"),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("practice", True)),
                fields=["project", "stage", "id"],
                name="practice",
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("event", ""), _negated=True),
                fields=["project"],
                name="with_an_event",
            ),
        ),
        migrations.AddIndex(
            model_name="video",
            index=models.Index(
                condition=models.Q(("on_offer", True)),
                fields=["project", "-practice", "-places_taken", "-priority", "-promise", "id"],
                name="label_next_order",
            ),
        ),
        migrations.AddConstraint(
            model_name="video",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_video_a_name"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_membership"),
        ),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                fields=["project", "state", "id"], name="annotator_m_project_5bccbd_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="match",
            constraint=models.UniqueConstraint(fields=("first", "second"), name="one_match_a_pair"),
        ),
        migrations.AddConstraint(
            model_name="labelclass",
            constraint=models.UniqueConstraint(
                condition=models.Q(("merged_into", None)),
                fields=("project", "name"),
                name="one_class_a_name",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "queue", "id"], name="annotator_j_state_d969b1_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["project", "video", "start_ms"], name="annotator_i_project_9ea7da_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["project", "label_class", "video", "start_ms"],
                name="annotator_i_project_d44793_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["project", "length_ms", "video", "start_ms"],
                name="annotator_i_project_b9408f_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="instance",
            index=models.Index(
                fields=["project", "support", "video", "start_ms"],
                name="annotator_i_project_71cc64_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="guideline",
            constraint=models.UniqueConstraint(fields=("project", "version"), name="one_guideline"),
        ),
        migrations.AddIndex(
            model_name="dispute",
            index=models.Index(
                fields=["project", "-samples", "video", "start_ms"],
                name="annotator_d_project_c7dc9e_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="build",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_build"),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_run"),
        ),
        migrations.AddIndex(
            model_name="prediction",
            index=models.Index(
                fields=["run", "unit", "actual", "predicted", "-confidence"],
                name="annotator_p_run_id_0ea73f_idx",
            ),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(fields=("video", "user"), name="one_sighting"),
        ),
        migrations.AddIndex(
            model_name="suspect",
            index=models.Index(
                fields=["project", "-margin", "id"], name="annotator_s_project_fa18f2_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="total",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_total"),
        ),
    ]
