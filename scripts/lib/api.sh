# Compares public APIs. Source it from the project's root, after modules.sh.

# dump_api MODULE FOLDER: writes the declarations of a module that `module_flags` can find.
dump_api() {
  mkdir -p "$2"
  tool swift-api-digester -dump-sdk -abort-on-module-fail -avoid-location -avoid-tool-args \
    "${module_flags[@]}" -module "$1" -o "$2/$1.json"
}

# compare_apis OLD NEW IMPORT...: prints what breaks, from one folder of dumps to the other, for a
# program with each import. It sets `broken` to 1 if anything does.
compare_apis() {
  local module breaks
  broken=0
  python3 scripts/lib/public_api.py "$@"
  for module in "${@:3}"; do
    tool swift-api-digester -diagnose-sdk -input-paths "$1/$module.api" \
      -input-paths "$2/$module.api" -o "$2/$module.report"
    # The report has a heading for each kind of break, even if there is none.
    breaks=$(sed -e '/^\/\*.*\*\/$/d' -e '/^$/d' -e 's/^/  /' "$2/$module.report")
    if [ -z "$breaks" ]; then
      echo "import $module: no breaks"
    else
      printf 'import %s:\n%s\n' "$module" "$breaks"
      broken=1
    fi
  done
}
