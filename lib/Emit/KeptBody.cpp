#include "KeptBody.h"
#include "Code.h"
#include "WorkArrays.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace parcc::emit {
namespace {

using effects::Role;
using effects::WorkArray;
using ir::KeptVariable;
using Kind = KeptVariable::Kind;

constexpr std::array functionNames = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"};

/// Whether each chunk has a value of its own, which is merged with the others'.
bool isOwn(const KeptVariable &variable) { return variable.role > Role::Constant; }
bool isAggregate(const KeptVariable &variable) { return variable.kind >= Kind::Record; }

/// What leaves the others' values as they are; empty if every chunk starts from the variable's.
std::string identityOf(const KeptVariable &variable) {
  switch (variable.role) {
  case Role::Sum:
    return variable.kind == Kind::Floating ? "-0.0" : "0";
  case Role::BitOr:
  case Role::BitXor:
    return "0";
  case Role::Product:
    return "1";
  case Role::BitAnd:
    return "-1";
  default:
    return "";
  }
}

/// The state at the start of a chunk.
std::string jump(const effects::Congruence &step, const std::string &start) {
  return llvm::formatv(
      "(__typeof__({0}))parcc_jump(PARCC_NATURAL({0}), {1}, {2}, {3}UL, {4}UL, parcc_first)", start,
      step.factor, step.term, step.modulus, step.least);
}

std::string copy(const KeptVariable &variable, const std::string &to, const std::string &from) {
  return isAggregate(variable)
             ? "__builtin_memcpy((void *)&" + to + ", &" + from + ", sizeof " + to + ");"
             : to + " = " + from + ';';
}

std::string merge(const KeptVariable &variable, const std::string &whole, const std::string &part,
                  const std::string &start) {
  static const std::map<Role, const char *> operators = {{Role::Sum, " += "},
                                                         {Role::Product, " *= "},
                                                         {Role::BitAnd, " &= "},
                                                         {Role::BitOr, " |= "},
                                                         {Role::BitXor, " ^= "}};
  if (operators.contains(variable.role))
    return whole + operators.at(variable.role) + part + ';';
  if (variable.role == Role::Flag)
    return "if (" + part + " != " + start + ") " + copy(variable, whole, part);
  if (variable.role != Role::Minimum && variable.role != Role::Maximum)
    return copy(variable, whole, part);
  // `fmin` and `fmax` pass over a NaN that they start from.
  return "if (" + part + (variable.role == Role::Maximum ? " > " : " < ") + whole +
         (variable.kind == Kind::Floating ? " || " + whole + " != " + whole : "") + ") " +
         copy(variable, whole, part);
}

class Writer {
public:
  Writer(const ir::KeptBody &kept, bool isCxx)
      : kept(kept), counting(kept.counting), isCxx(isCxx),
        inputsType(isCxx ? "parcc_inputs" : kept.name + "_inputs"),
        partType(isCxx ? "parcc_part" : kept.name + "_part") {
    for (const KeptVariable &variable : kept.variables)
      (isOwn(variable)                          ? own
       : isCxx && variable.role == Role::Shared ? rebound
                                                : fixed)
          .push_back(&variable);
    fixed.push_back(&kept.counter);
  }

  Lines types() const {
    Lines lines = {"struct " + partType + " {"};
    for (const KeptVariable *variable : own)
      lines.push_back("  " + declare(*variable, field(*variable)) + ';');
    for (const KeptVariable *variable : watched())
      lines.push_back("  char " + isSetName(*variable) + ';');
    append(lines, {own.empty() ? "  char parcc_none; };" : "};", "struct " + inputsType + " {"});
    for (const KeptVariable *variable : fixed)
      lines.push_back(
          variable->lengths.empty()
              ? "  " + declare(*variable, field(*variable)) + ';'
              : llvm::formatv("  const volatile void *{0}; unsigned long {0}_lengths[{1}];",
                              field(*variable), variable->lengths.size())
                    .str());
    if (kept.namesFunction)
      lines.emplace_back("  const char *parcc_names[3];");
    if (!own.empty())
      lines.push_back("  struct " + partType + " parcc_start, parcc_whole;");
    lines.emplace_back("};");
    return lines;
  }

  /// The statements of the function that runs a chunk.
  Lines chunk(const std::string &body) const {
    Lines lines = kept.declarations, before, after;
    const auto define = [&](const std::string &name, const std::string &value) {
      before.push_back("#define " + name + ' ' + value);
      after.push_back("#undef " + name);
    };
    for (const KeptVariable *variable : fixed) {
      const bool isShared = variable->role == Role::Shared;
      std::string value = "parcc_in->" + field(*variable);
      if (variable->workArray)
        value = (isCxx ? "(decltype(" + variable->name + "))" : "") + "parcc_stand_in(" +
                std::to_string(*variable->workArray) + ", " + value + ')';
      lines.push_back(declare(*variable, isShared ? field(*variable) : variable->name) + " = " +
                      (variable->lengths.empty() ? "" : "(void *)") + value + ';');
      if (isShared)
        define(variable->name, "(*" + field(*variable) + ')');
    }
    for (const KeptVariable *variable : rebound)
      lines.push_back(llvm::formatv("auto *const {1} = __builtin_addressof({0}); "
                                    "auto &{0} = *(decltype(+{1}))parcc_stand_in({2}, {1});",
                                    variable->name, field(*variable), variable->workArray.value()));
    Lines statements;
    for (const KeptVariable *variable : own) {
      const std::string start = startOf(*variable),
                        identity = variable->generator ? jump(*variable->generator, start)
                                                       : identityOf(*variable);
      lines.push_back(declare(*variable, variable->name) +
                      (variable->kind == Kind::Array ? ""
                       : identity.empty() ? " = " + start
                                          : " = parcc_first == 0 ? " + start + " : " + identity) +
                      ';');
      if (variable->kind == Kind::Array)
        statements.push_back(copy(*variable, variable->name, start));
      after.push_back(copy(*variable, "((struct " + partType + " *)parcc_out)->" + field(*variable),
                           variable->name));
    }
    for (const KeptVariable *variable : watched()) {
      lines.push_back("char " + isSetName(*variable) + " = 0;");
      after.push_back(
          llvm::formatv("((struct {0} *)parcc_out)->{1} = {1};", partType, isSetName(*variable)));
    }
    for (const auto &[index, name] : llvm::enumerate(functionNames))
      if (kept.namesFunction)
        define(name, "(parcc_in->parcc_names[" + std::to_string(index) + "])");
    append(lines, statements);
    lines.push_back(advance("parcc_first"));
    append(lines, before);
    lines.push_back("for (; parcc_first < parcc_last; ++parcc_first, (void)(" + counting.increment +
                    ")) { " + counting.element);
    append(lines, {"#line " + std::to_string(kept.body.line), body, "}"});
    append(lines, after);
    lines.emplace_back("return 0;");
    return lines;
  }

  Lines merging() const {
    Lines lines;
    const std::string part = "((const struct " + partType + " *)parcc_out)->";
    for (const KeptVariable *variable : own)
      lines.push_back(
          (variable->assignments.empty() ? "" : "if (" + part + isSetName(*variable) + ") ") +
          merge(*variable, "parcc_in->parcc_whole." + field(*variable), part + field(*variable),
                "parcc_in->parcc_start." + field(*variable)));
    return lines;
  }

  Lines site(const std::string &body, bool isInScope) const {
    const effects::Forall &forall = kept.forall;
    Lines lines;
    // Only the second count is sure to be of the host's own data.
    if (isInScope)
      lines = {"int parcc_is_kept = 0;", "if (" + conditions(kept.instance) + ") {",
               "  " + counting.start, "  parcc_is_kept = parcc_keeps_loop(" + counting.trips + ");",
               "}"};
    append(lines, {"if (" + (isInScope ? "parcc_is_kept" : conditions(kept.instance)) + ") {",
                   "  " + counting.start, "  parcc_count = " + counting.trips + ';'});
    const std::string work = '(' + cycles() + " * parcc_count) && ", mark = kept.name + "_is_wide";
    std::string pays = (sumsFloats()     ? "!parcc_is_minor" + work
                        : forall.isGuess ? ""
                                         : "!parcc_too_small" + work) +
                       "!parcc_is_skipped(&" + kept.name + "_pace, parcc_count)";
    if (mayBeWide()) {
      append(lines, {"  const int parcc_pays = " + std::exchange(pays, "parcc_pays") + ';',
                     "  " + mark + " = parcc_enter_loop(parcc_count);"});
    }
    lines.push_back("  if (" + pays + ") {");
    append(lines, checks(), 4);
    append(lines, run(body), 6);
    append(lines, {"    }", "  }", "}"});
    if (!kept.instance.empty())
      lines.insert(lines.begin(), "if constexpr ((" + llvm::join(kept.instance, ") && (") + "))");
    if (mayBeWide())
      lines.insert(lines.begin(),
                   "int " + mark + " __attribute__((__cleanup__(parcc_leave_loop))) = 0;");
    return lines;
  }

  /// As in `premises ? parcc_search{...} : `.
  std::string search() const {
    return llvm::formatv("{0} ? parcc_search{{{1}, &{2}_nest, &{2}_pace, {3}, {4}} : ",
                         conditions({}), runner(), kept.name, cycles(), traits());
  }

private:
  const ir::KeptBody &kept;
  const ir::Counting &counting;
  bool isCxx;
  std::string inputsType, partType;
  std::vector<const KeptVariable *> fixed, own;
  std::vector<const KeptVariable *> rebound; ///< in C++, to their stand-ins

  static std::string field(const KeptVariable &variable) { return "parcc_its_" + variable.name; }
  std::string cycles() const { return llvm::formatv("{0:F1}", std::max(kept.forall.cycles, 1.0)); }

  std::string startOf(const KeptVariable &variable) const {
    if (variable.role == Role::PartlyCarried)
      return "parcc_in->parcc_whole." + field(variable);
    if (variable.role != Role::Recurrent)
      return "parcc_in->parcc_start." + field(variable);
    return llvm::formatv("((struct {0} *)parcc_stand_in({1}, &parcc_in->parcc_whole))->{2}",
                         partType, kept.forall.workArrays.size(), field(variable));
  }

  std::string conditions(llvm::ArrayRef<std::string> known) const {
    std::vector<std::string> all;
    for (const std::string &condition : kept.site.conditions)
      if (!llvm::is_contained(known, condition))
        all.push_back('(' + condition + ')');
    all.push_back(kept.name + "_premises()");
    if (kept.forall.needsMain)
      all.emplace_back("parcc_is_in_main()");
    if (kept.holdsNests)
      all.emplace_back("!parcc_verifying");
    return llvm::join(all, " && ");
  }

  /// Whether it may hold loops, which leave the threads to it if it has many trips.
  bool mayBeWide() const {
    return kept.forall.isGuess && !kept.forall.slice &&
           !llvm::is_contained(kept.site.conditions, "!__builtin_is_constant_evaluated()");
  }

  std::string runner() const {
    return kept.forall.mayThrow || kept.forall.usesStreams ? "parcc_forall_cxx" : "parcc_forall";
  }

  /// The variables of which a chunk notes whether it has set them.
  std::vector<const KeptVariable *> watched() const {
    std::vector<const KeptVariable *> found;
    llvm::copy_if(own, std::back_inserter(found),
                  [](const KeptVariable *each) { return !each->assignments.empty(); });
    return found;
  }

  bool sumsFloats() const {
    return kept.skipsRegrouping ||
           llvm::any_of(
               kept.forall.workArrays,
               [](const WorkArray &each) { return each.use == WorkArray::Use::FloatSums; }) ||
           llvm::any_of(own, [](const KeptVariable *each) {
             return each->kind == Kind::Floating && !identityOf(*each).empty();
           });
  }

  std::string declare(const KeptVariable &variable, const std::string &name) const {
    if (isCxx)
      return "decltype(" + variable.name + ") " + name;
    std::string text;
    unsigned lengths = 0;
    for (const char letter : variable.declaration)
      text += letter == '@' ? name
              : letter == '#'
                  ? "parcc_in->" + field(variable) + "_lengths[" + std::to_string(lengths++) + ']'
                  : std::string(1, letter);
    return text;
  }

  std::string advance(const std::string &iterations) const {
    return kept.counter.name + " += " + iterations +
           (counting.step == "1" ? "" : " * " + counting.step) + ';';
  }

  /// Ends by opening the block in which all hold.
  Lines checks() const {
    if (kept.forall.checks.empty() && kept.forall.workArrays.empty() && !kept.forall.slice)
      return {"{"};
    Lines lines = {llvm::formatv("const long {0} = {1}, {2} = {0} + (parcc_count - 1) * {3} * {4};",
                                 effects::firstCounterName, counting.position,
                                 effects::lastCounterName, counting.step, counting.unit)};
    for (const effects::Check &check : kept.forall.checks) {
      const std::string meaning =
          check.meaning.empty() ? "the pointers and sizes in a check are usable" : check.meaning;
      const std::string test = lines.size() > 1 ? "else if (!(" : "if (!(";
      append(lines, fold(test + check.condition + "))"));
      append(lines,
             fold("  parcc_decline(&" + kept.name + "_nest, " + stringLiteral(meaning) + ");"));
    }
    lines.emplace_back(lines.size() > 1 ? "else {" : "{");
    return lines;
  }

  std::string traits() const {
    const effects::Forall &forall = kept.forall;
    std::vector<std::string> names;
    for (const auto &[holds, name] :
         {std::pair(sumsFloats(), "PARCC_SUMS_FLOATS"),
          {forall.prints, "PARCC_PRINTS"},
          {forall.mayEnd || forall.mayThrow || kept.isSearch(), "PARCC_MAY_STOP"},
          {kept.holdsNests, "PARCC_HOLDS_NESTS"},
          {forall.usesStreams, "PARCC_USES_STREAMS"},
          {hasWorkArrays(kept), "PARCC_HAS_WORK_ARRAYS"},
          {forall.slice.has_value(), "PARCC_HAS_SLICE"}})
      if (holds)
        names.emplace_back(name);
    return names.empty() ? "PARCC_PLAIN" : llvm::join(names, " | ");
  }

  std::string inputs() const {
    std::vector<std::string> values, start, whole;
    for (const KeptVariable *variable : fixed) {
      values.push_back((variable->role == Role::Shared ? "&" : "") + variable->name);
      if (!variable->lengths.empty())
        values.push_back('{' + llvm::join(variable->lengths, ", ") + '}');
    }
    if (kept.namesFunction)
      values.push_back('{' + llvm::join(functionNames, ", ") + '}');
    for (const KeptVariable *variable : own) {
      start.push_back(variable->kind != Kind::Array ? variable->name : isCxx ? "{}" : "{0}");
      const std::string identity = identityOf(*variable);
      whole.push_back(identity.empty() ? start.back()
                                       : "(__typeof__(" + variable->name + "))" + identity);
    }
    if (!own.empty())
      values.push_back('{' + llvm::join(start, ", ") + "}, {" + llvm::join(whole, ", ") + '}');
    return "struct " + inputsType + " parcc_data = {" + llvm::join(values, ", ") + "};";
  }

  Lines run(const std::string &body) const {
    Lines lines;
    const std::string tail = (own.empty() ? "0" : "sizeof(struct " + partType + ')') + ", " +
                             cycles() + ", " + traits() +
                             (hasWorkArrays(kept) ? ", &parcc_work" : ", 0") +
                             (kept.forall.slice ? ", &parcc_ahead" : ", 0");
    if (isCxx) {
      lines = types();
      lines.push_back("auto parcc_chunk = [&](parcc_inputs *parcc_in, long parcc_first, long "
                      "parcc_last, void *parcc_out, " +
                      kept.name + "_tag *) -> int {");
      append(lines, chunk(body), 2);
      append(lines, {"};", "#line " + std::to_string(kept.line)});
      lines.push_back("auto parcc_merge = [](parcc_inputs *parcc_in, const void *parcc_out, " +
                      kept.name + "_tag *) {");
      append(lines, merging(), 2);
      lines.emplace_back("};");
    }
    lines.push_back(inputs());
    append(lines, describeWorkArrays(kept));
    append(lines, describeSlice(kept));
    lines.push_back(
        "const parcc_loop parcc_this = {&" + kept.name + "_nest, " +
        (isCxx ? "0, 0" : kept.name + "_chunk, " + (own.empty() ? "0" : kept.name + "_merge")) +
        ", " + tail + "};");
    for (const KeptVariable *variable : own)
      if (variable->kind == Kind::Array)
        lines.push_back(copy(*variable,
                             variable->role == Role::Recurrent
                                 ? effects::recurrentPrefix + variable->name
                                 : "parcc_data.parcc_start." + field(*variable),
                             variable->name));
    const std::string arguments = '&' + kept.name + "_pace, &parcc_data, parcc_count";
    lines.push_back("parcc_done = " + (isCxx ? "parcc_forall_with(" + runner() + ", parcc_this, " +
                                                   arguments + ", parcc_chunk, parcc_merge);"
                                             : runner() + "(&parcc_this, " + arguments + ");"));
    for (const KeptVariable *variable : own)
      if (variable->role != Role::PartlyPrivate || !variable->assignments.empty())
        lines.push_back(
            "if (parcc_done > 0) " +
            copy(*variable, variable->name, "parcc_data.parcc_whole." + field(*variable)));
    if (counting.outlivesLoop)
      lines.push_back(advance("parcc_done"));
    return lines;
  }
};

std::string joined(const Lines &lines) { return llvm::join(lines, "\n") + '\n'; }

} // namespace

std::string defineRecords(const ir::KeptBody &kept) {
  return "static parcc_nest " + kept.name + "_nest __attribute__((__unused__)) = {" +
         stringLiteral(kept.id) + ", 0};\n" + "static __thread parcc_pace " + kept.name +
         "_pace __attribute__((__unused__));\n" + "struct " + kept.name + "_tag;\n" +
         defineInspector(kept) + defineSlice(kept) + '\n';
}

std::string defineChunk(const ir::KeptBody &kept, const std::string &body) {
  const Writer writer(kept, false);
  const std::string inputs = "  struct " + kept.name + "_inputs *const parcc_in = (struct " +
                             kept.name + "_inputs *)parcc_data;";
  Lines lines = {"#line " + std::to_string(kept.line)};
  append(lines, writer.types());
  if (const Lines merging = writer.merging(); !merging.empty()) {
    append(lines, {"static void " + kept.name + "_merge(void *parcc_data, const void *parcc_out) {",
                   inputs});
    append(lines, merging, 2);
    lines.emplace_back("}");
  }
  append(lines,
         {"#line " + std::to_string(kept.line),
          "static int " + kept.name +
              "_chunk(void *parcc_data, long parcc_first, long parcc_last, void *parcc_out) {",
          inputs});
  append(lines, writer.chunk(body), 2);
  lines.emplace_back("}");
  return joined(lines);
}

std::string chooseSearch(const ir::KeptBody &kept) { return Writer(kept, true).search(); }

std::string isSetName(const ir::KeptVariable &variable) { return "parcc_has_set_" + variable.name; }

std::string runChunks(const ir::KeptBody &kept, const std::string &body, bool isCxx,
                      bool isInScope) {
  return joined(Writer(kept, isCxx).site(body, isInScope));
}

} // namespace parcc::emit
