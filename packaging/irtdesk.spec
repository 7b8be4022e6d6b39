# PyInstaller's recipe, for all three systems. freeze.py runs it, with Stan and the icons ready in DISTPATH.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata, get_package_paths

sys.path.insert(0, SPECPATH)
import contents
from notices import notices

work, here = Path(DISTPATH), Path(SPECPATH)
packages = ("irtdesk", "irtdesk_engine")
ours = {name: file for top in packages for name, file in contents.modules(Path(get_package_paths(top)[1])).items()}

found = Analysis(
    [str(here / "launch.py")],
    hiddenimports=[*ours, *collect_submodules("pyreadstat")],
    datas=[
        *(file for top in packages for file in collect_data_files(top)),
        *copy_metadata("irtdesk", recursive=True),  # reports and the About box give versions
    ],
    excludes=contents.UNUSED_MODULES,
    # python-docx finds its templates by a path that leads through the folder of `parts`.
    # The reader of workbooks is run by its path.
    module_collection_mode=dict.fromkeys([*contents.with_kernels(ours), "irtdesk_engine.data.files.child"], "py")
    | {"docx.parts": "pyz+py"},
)
files = [entry for entry in found.binaries + found.datas if contents.is_wanted(entry)]
(work / "licences.txt").write_text(notices(files + found.pure), "utf-8")
files.append(("irtdesk/_resources/licences.txt", str(work / "licences.txt"), "DATA"))
# As data, so that they keep their own C++ libraries beside them, apart from the application's.
files += [(f"irtdesk_engine/_stan/compiled/{file.name}", str(file), "DATA") for file in (work / "stan").iterdir()]

# Numba tells a frozen application's versions apart by the executable alone, and the kernels are not inside that.
stamp = [(f"X irtdesk_source={contents.digest([*ours.values(), here / 'pins.txt'])}", None, "OPTION")]
archive = PYZ(found.pure)
icon = {"win32": str(work / "icons/irtdesk.ico"), "darwin": str(work / "icons/irtdesk.icns")}.get(sys.platform)


def program(name, console):
    return EXE(archive, found.scripts, stamp, exclude_binaries=True, name=name, console=console, icon=icon, upx=False)


programs = [program("irtdesk", console=sys.platform != "darwin")]
if sys.platform == "win32":  # where a program either always has a console or never has one
    programs.append(program("IRT Desk", console=False))
folder = COLLECT(*programs, files, name="irtdesk", upx=False)

if sys.platform == "darwin":
    project = "org.irtdesk.project"
    BUNDLE(
        folder,
        name="IRT Desk.app",
        icon=icon,
        bundle_identifier="org.irtdesk.irtdesk",
        version=version("irtdesk"),
        info_plist={
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "IRT Desk project", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [project]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeDescription": "IRT Desk project",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["irtdesk"]},
                }
            ],
        },
    )
