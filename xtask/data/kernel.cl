// Calls ROCm's math library directly, as the HIP and OpenMP headers do.
float __ocml_sin_f32(float), __ocml_exp_f32(float), __ocml_pow_f32(float, float), __ocml_fabs_f32(float);
double __ocml_log_f64(double), __ocml_erf_f64(double), __ocml_sqrt_f64(double), __ocml_tgamma_f64(double);

static float wave(float x) { return __ocml_sin_f32(x) * __ocml_exp_f32(-__ocml_fabs_f32(x)); }

kernel void transform(global float *singles, global double *doubles) {
  unsigned index = __builtin_amdgcn_workitem_id_x();
  singles[index] = __ocml_pow_f32(wave(singles[index]), 2.5f);
  double x = doubles[index];
  doubles[index] = __ocml_erf_f64(__ocml_log_f64(x)) + __ocml_tgamma_f64(__ocml_sqrt_f64(x));
}
