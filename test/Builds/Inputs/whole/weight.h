#ifdef __cplusplus
extern "C" {
#endif
#define STEP 3
double weight(int i);
const char *label(void);
#ifdef __cplusplus
}
#endif
